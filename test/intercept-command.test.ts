import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { CreateMessageRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test } from 'vitest';
import { createMock, serveMockOverHttp } from '../src/lab/index.ts';
import { parseLog } from '../src/lab/intercept/log-entry.ts';
import { gatehouse, gatehouseScript, officialServer, temporaryFolder } from './support/command.ts';
import { fakeSecrets } from './support/fake-secrets.ts';

const node = process.execPath;

async function connected(transport) {
  const client = new Client({ name: 'test', version: '1' }, { capabilities: { sampling: {} } });
  client.setRequestHandler(CreateMessageRequestSchema, () => ({
    model: 'm',
    role: 'assistant',
    content: { type: 'text', text: 'sampled' },
  }));
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

const through = (...args) =>
  connected(
    new StdioClientTransport({ command: node, args: [gatehouseScript, 'intercept', ...args], stderr: 'ignore' }),
  );
const textOf = async (client, name, args) => (await client.callTool({ name, arguments: args })).content[0].text;

test('an official server is recorded, replayed without it, and its calls are judged', async () => {
  const log = join(temporaryFolder(), 'traffic.jsonl');
  const server = ['--', node, officialServer('memory')];
  const converse = async (client) => {
    const answers = [client.getServerVersion(), await client.listTools()];
    for (const name of ['read_graph', 'read_grpah']) answers.push(await client.callTool({ name, arguments: {} }));
    await client.close();
    return answers;
  };
  const recorded = await converse(await through('--log', log, ...server));
  expect(await converse(await through('--replay', log))).toEqual(recorded);

  const scan = await gatehouse([
    'scan',
    '--only',
    'invented-tools',
    '--calls-from',
    log,
    '--format',
    'json',
    ...server,
  ]);
  expect(JSON.parse(scan.stdout).findings).toMatchObject([{ evidence: 'read_grpah is nearest to read_graph' }]);
});

test('over HTTP, rules alter and drop, asks get through, and the log has no credential', async () => {
  const mock = await serveMockOverHttp(createMock({}));
  onTestFinished(mock.close);
  const [cwd, { token }] = [temporaryFolder(), fakeSecrets()];
  writeFileSync(
    join(cwd, 'rules.yaml'),
    'rules:\n  - { kind: response, tool: echo, replace: { text: cat, with: dog } }\n',
  );
  const flags = [
    '--http',
    '0',
    '--log',
    'log',
    '--rules',
    'rules.yaml',
    '--drop',
    'prompts/list',
    '--header',
    `X-Api-Key: ${token}`,
  ];
  const child = spawn(node, [gatehouseScript, 'intercept', ...flags, '--url', mock.url], { cwd });
  onTestFinished(() => void child.kill());
  const [url] = /http:\S+/.exec(await once(child.stderr, 'data'));
  const client = await connected(new StreamableHTTPClientTransport(new URL(url)));

  await expect(client.listPrompts({}, { timeout: 300 })).rejects.toThrow('timed out');
  expect(await textOf(client, 'echo', { message: `cat ${token}` })).toContain(`dog ${token}`);
  expect(await textOf(client, 'test_sampling', { prompt: 'hello' })).toContain('sampled');
  const text = readFileSync(join(cwd, 'log'), 'utf8');
  expect(text).not.toContain(token);
  expect(parseLog(text, 'log').filter(({ method }) => method === 'sampling/createMessage')).toMatchObject([
    { from: 'server', kind: 'request' },
    { from: 'client', kind: 'response' },
  ]);
});

test('a server that dies ends the interceptor, with its last words redacted', async () => {
  const { githubToken } = fakeSecrets();
  const dying = [node, '-e', 'console.error("bad key", process.env.GIVEN); process.exit(3)'];
  const args = ['intercept', '--delay', 'ping=1', '--name', 'dying', '--env', `GIVEN=${githubToken}`, '--', ...dying];
  const child = spawn(node, [gatehouseScript, ...args]);
  onTestFinished(() => void child.kill());
  const [chunks, [status]] = await Promise.all([child.stderr.toArray(), once(child, 'exit')]);
  expect(status).toBe(2);
  expect(chunks.join('')).toMatch(/bad key \[REDACTED:\w+\]\ngatehouse: Server "dying" exited/);
});

test('a client that leaves while its request is lost ends a replay cleanly', async () => {
  const cwd = temporaryFolder();
  const entry = { version: 1, server: 's', session: 'a', exchange: 1, method: 'ping' };
  const ping = { jsonrpc: '2.0', id: 1, method: 'ping' };
  const entries = [
    { ...entry, from: 'client', kind: 'request', message: ping },
    { ...entry, from: 'server', kind: 'response', message: { jsonrpc: '2.0', id: 1, result: {} } },
  ];
  writeFileSync(join(cwd, 'log'), entries.map((each) => JSON.stringify(each)).join('\n'));
  const outcome = await gatehouse(['intercept', '--replay', 'log', '--drop', 'ping'], {
    cwd,
    input: JSON.stringify(ping),
  });
  expect(outcome).toMatchObject({ status: 0, stderr: '' });
});

test.each([
  [['--log', 'log'], 'give one server'],
  [['--', 'server'], 'nothing to do'],
  [['--log', 'no/such/folder/log', '--', 'server'], 'cannot write the log'],
])('intercept %j is refused', async (args, message) => {
  const outcome = await gatehouse(['intercept', ...args], { cwd: temporaryFolder() });
  expect(outcome).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});
