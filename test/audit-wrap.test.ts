import { expect, test, vi } from 'vitest';
import { rawDatabase, testReader } from './support/audit.ts';
import { gatehouse, temporaryFolder } from './support/command.ts';
import { scriptedServer, textOf, wrapScripted, writeConfig } from './support/wrapped.ts';

const tools = [{ name: 'read', inputSchema: { type: 'object' } }];
const PATIENTLY = { timeout: 40_000, interval: 50 };

test('L2: wrap does not start on a log path that cannot be opened', async () => {
  const path = temporaryFolder();
  const config = writeConfig({ audit: { path }, servers: { test: scriptedServer().entry } });
  const { status, stdout, stderr } = await gatehouse(['wrap', '--config', config, '--name', 'test']);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain(`cannot open the audit log at ${path}`);
});

test('L3: traffic is judged while the log is locked, and its records arrive afterwards', async () => {
  const session = await wrapScripted({ tools }, { server: { tools: ['read'] } });
  const database = rawDatabase(session.home);
  database.exec('BEGIN IMMEDIATE');
  expect(textOf(await session.call('read'))).toBe('ok');
  expect((await session.call('write')).error.data.stage).toBe('namespace');
  await vi.waitFor(() => expect(session.stderr).toContain('the audit log cannot be written'), PATIENTLY);
  expect(await gatehouse(['log', 'metrics'], { home: session.home })).toMatchObject({ status: 0 });
  database.exec('COMMIT');
  const calls = (await session.log()).filter(({ method }) => method === 'tools/call');
  expect(calls.map(({ status }) => status)).toEqual(['SUCCESS', 'BLOCKED']);
  expect(session.stderr).toContain('0 records were lost');
});

test('L3: a required log stops traffic during an outage, and lets it go on afterwards', async () => {
  const session = await wrapScripted({ tools }, { config: { audit: { required: true } } });
  const database = rawDatabase(session.home);
  database.exec('BEGIN IMMEDIATE');
  await vi.waitFor(async () => expect((await session.call('read')).error).toBeDefined(), PATIENTLY);
  database.exec('COMMIT');
  await vi.waitFor(async () => expect(textOf(await session.call('read'))).toBe('ok'), PATIENTLY);
});

test.each(['SIGTERM', 'SIGKILL'])(
  'a refusal is stored before it is answered, as %s straight after it shows',
  async (signal) => {
    const session = await wrapScripted({ tools }, { server: { tools: ['read'] } });
    const { error } = await session.call('write');
    session.child.kill(signal);
    await session.exited;
    expect(await testReader({ home: session.home }).find(error.data.event)).toMatchObject({
      status: 'BLOCKED',
      tool: 'write',
    });
  },
);

test.skipIf(process.platform === 'win32')('SIGTERM loses no record', async () => {
  const session = await wrapScripted({ tools });
  await Promise.all(Array.from({ length: 50 }, () => session.call('read')));
  session.child.kill('SIGTERM');
  await session.exited;
  expect(await testReader({ home: session.home }).metrics({ tool: 'read' })).toMatchObject({ total: 50 });
});
