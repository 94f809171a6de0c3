import { expect, test } from 'vitest';
import { FULL_REPORT, finding, report, reportSaying, reportSchemaErrors } from '../../../test/support/reports.ts';
import { parseReport } from './parse.ts';
import { reportJsonSchema } from './schema.ts';

const asFile = (value) => JSON.parse(JSON.stringify(value));

test('the published schema is the one that we read with', async () => {
  await expect(reportJsonSchema()).toMatchFileSnapshot('../../../schemas/report.schema.json');
});

test('the published schema takes every section, and refuses a finding without a severity', () => {
  expect(reportSchemaErrors(asFile(FULL_REPORT))).toBeNull();
  expect(reportSchemaErrors(reportSaying('text'))).toBeNull();
  expect(reportSchemaErrors(asFile(report({ findings: [finding({ severity: undefined })] })))).not.toBeNull();
});

test('a report is read back whole, with members that we do not know', () => {
  const written = asFile({ ...FULL_REPORT, added_later: 1 });
  expect(parseReport(written, 'r.json')).toEqual(written);
});

test('a time that another tool rewrote with an offset is read as UTC', () => {
  const { started_at } = parseReport(asFile(report({ started_at: '2026-01-02T08:34:05+05:30' })), 'r.json');
  expect(started_at).toBe('2026-01-02T03:04:05.000Z');
});

test('a summary that was edited cannot hide a finding', () => {
  expect(parseReport(asFile({ ...FULL_REPORT, summary: report().summary }), 'r.json').summary.critical).toBe(2);
});

test.each([
  [[], 'is not a Gatehouse report'],
  [{ version: '2.1.0', runs: [] }, 'is SARIF'],
  [{ version: 1, accepted: [] }, 'is a baseline'],
  [{ ...FULL_REPORT, version: 2 }, 'version 2, and this reads 1'],
  [{ ...FULL_REPORT, findings: [finding({ severity: 'high' })] }, 'at findings[0].severity'],
  [{ ...FULL_REPORT, started_at: '<b>' }, 'at started_at'],
])('a file that is no report is refused with its cause (%#)', (value, message) => {
  expect(() => parseReport(asFile(value), 'r.json')).toThrow(message);
});
