import { expect, test } from 'vitest';
import { check, context, FULL_REPORT, finding, latency, report, server } from '../../../test/support/reports.ts';
import { changeLines, compareReports } from './changes.ts';

const failing = (fields) => report({ findings: [finding(fields)], checks: [check({ status: 'failed' })] });
const linesOf = (earlier, later) =>
  changeLines({ ...later, changes: compareReports(earlier, later) }).map(({ label, text }) => `${label}: ${text}`);

test('a run does not differ from itself', () => {
  expect(linesOf(FULL_REPORT, FULL_REPORT)).toEqual(['none: Nothing changed.']);
});

test('findings come and go with their checks', () => {
  const place = 'critical instruction-override at search › description';
  expect(linesOf(report(), failing())).toEqual([`new: ${place}`, 'check: tool-definitions: passed → failed']);
  expect(linesOf(failing(), report())).toEqual([`fixed: ${place}`, 'check: tool-definitions: failed → passed']);
});

test.each([
  ['was untestable', { checks: [check({ status: 'untestable' })] }],
  ['was skipped', { checks: [] }],
  ['saw a server that died', { servers: [server({ problem: 'It exited.' })] }],
  ['saw another server', { servers: [server({ name: 'other' })], checks: [check({ server: 'other' })] }],
])('a finding is not fixed if its check %s', (_case, fields) => {
  expect(compareReports(failing(), report(fields))).toMatchObject({ fixed: [], unverified: [finding()] });
});

test('a finding that grew more severe is new; one that was accepted is neither new nor fixed', () => {
  expect(compareReports(failing({ severity: 'info' }), failing()).added).toHaveLength(1);
  expect(compareReports(failing(), failing({ severity: 'info' })).added).toEqual([]);
  expect(compareReports(failing(), report({ accepted: [finding()] }))).toMatchObject({ added: [], fixed: [] });
});

test('every change of tokens is reported, and of latency only what is beyond noise', () => {
  const measured = (tokens, ping, list, call) =>
    report({
      servers: [server({ context: context('search', tokens) })],
      latency: { ping: latency(ping), list: latency(list), call: latency(call) },
    });
  expect(linesOf(measured(100, 0.2, 20, 2), measured(101, 0.8, 25, 8))).toEqual([
    'tokens: notes: 100 → 101',
    'p50 in ms: call: 2.00 → 8.00',
  ]);
});
