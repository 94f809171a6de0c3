import { expect, test } from 'vitest';
import { check, finding, latency, report, server } from '../../../test/support/reports.ts';
import { rollUp } from './roll-up.ts';

const failing = report({ findings: [finding()], checks: [check({ status: 'failed' })], latency: { ping: latency(1) } });
const later = (fields) => report({ started_at: '2026-02-01T00:00:00.000Z', ...fields });

test('a finding that several runs made is counted once', () => {
  expect(rollUp([failing, failing]).summary).toEqual(failing.summary);
});

test('a later clean or accepting run hides no finding, and gives the measurements', () => {
  const rolled = rollUp([later({ accepted: [finding()], latency: { ping: latency(9) } }), failing]);
  expect(rolled).toMatchObject({ findings: failing.findings, accepted: [], checks: [{ status: 'failed' }] });
  expect(rolled.latency).toEqual({ ping: latency(9) });
});

test('a run that could test more fills the gaps of another, and an unconfined run is remembered', () => {
  const gaps = later({ servers: [server({ confined: true })], checks: [check({ status: 'untestable' })] });
  expect(rollUp([report(), gaps])).toMatchObject({ servers: [{ confined: false }], checks: [{ status: 'passed' }] });
});

test('two targets under one name stay two servers', () => {
  const other = { ...failing, servers: [server({ target: 'python other.py' })] };
  const rolled = rollUp([failing, other, other]);
  expect(rolled.findings.map((each) => each.server)).toEqual(['notes', 'notes (2)']);
  expect(Object.keys(rolled.latency)).toEqual(['notes: ping', 'notes (2): ping']);
});

test('servers that were scanned apart have not passed a check of them together', () => {
  const alone = (name) => report({ servers: [server({ name })], checks: [check({ server: undefined })] });
  expect(rollUp([alone('a'), alone('b')]).checks).toMatchObject([{ status: 'untestable' }]);
});
