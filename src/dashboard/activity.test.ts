import { expect, test } from 'vitest';
import { Activity } from './activity.ts';

const NOW = Date.UTC(2026, 0, 1, 12);

function logOf(...records) {
  const usual = { server: 'a', method: 'tools/call', sender: 'client', status: 'SUCCESS', reason: null, rule: null };
  const stored = () =>
    records.map((record, at) => ({
      ...usual,
      time: new Date(NOW).toJSON(),
      duration_ms: 1,
      sequence: at + 1,
      ...record,
    }));
  const reader = {
    newestSequence: async () => records.length,
    async *pages({ after }) {
      yield stored().slice(after);
    },
  };
  return { records, activity: new Activity(reader, () => NOW) };
}

test('each record counts once, however many pages ask at the same time', async () => {
  const { records, activity } = logOf({}, {});
  await Promise.all([activity.overview('hour'), activity.overview('hour')]);
  records.push({});
  expect((await activity.overview('hour')).metrics.total).toBe(3);
});

test.each([
  ['working', [{ status: 'ERROR' }]],
  ['working', [{ status: 'ERROR', method: 'initialize' }, {}]],
  ['failing', [{ status: 'ERROR', method: 'initialize' }]],
  ['failing', [{ status: 'TIMEOUT' }]],
  ['failing', Array(5).fill({ status: 'ERROR' })],
  ['idle', [{ time: new Date(NOW - 3_600_000).toJSON() }]],
  ['idle', []],
])('a server is %s after %j', async (state, records) => {
  expect(await logOf(...records).activity.servers([{ name: 'a' }])).toMatchObject([{ name: 'a', state }]);
});
