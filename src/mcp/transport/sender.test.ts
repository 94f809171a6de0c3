import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../base/limits.ts';
import { accountOf } from '../../base/threads/job.ts';
import { requestOf } from '../protocol/messages.ts';
import { callFrom, SILENT_RECEIVER } from '../protocol/peer.ts';
import { Connection } from './connection.ts';

function accountAfter(...principals) {
  const connection = new Connection(SILENT_RECEIVER, { remote: 'server', limits: DEFAULT_LIMITS, send() {} });
  for (const principal of principals) void connection.request(requestOf(1, 'ping'), { ...callFrom(), principal });
  return accountOf(connection.sender);
}

const [ann, bob] = ['ann', 'bob'].map((id) => (session) => ({ id, claims: {}, session }));

test("the connections of one caller's sessions share that caller's account", () => {
  expect([accountAfter(ann('1')), accountAfter(undefined, ann('2'), ann('3'))]).toEqual(['ann', 'ann']);
});

test('a connection that several callers have used is charged to none of them', () => {
  expect(['ann', 'bob']).not.toContain(accountAfter(ann('1'), bob('2'), ann('1')));
});
