import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  CHECKS,
  callTool,
  connect,
  createMock,
  MISBEHAVIOURS,
  mockTarget,
  PRESETS,
  Probe,
  readList,
  serveMockOverHttp,
} from '../src/lab/index.ts';
import { gatehouse, gatehouseScript, temporaryFolder } from './support/command.ts';

async function urlOf(path) {
  const listener = await serveMockOverHttp(createMock());
  onTestFinished(listener.close);
  return new URL(path, listener.url);
}

const onStdio = () => new StdioClientTransport({ command: process.execPath, args: [gatehouseScript, 'mock'] });
const onHttp = async () => new StreamableHTTPClientTransport(await urlOf('/mcp'));
const onSse = async () => new SSEClientTransport(await urlOf('/sse'));

test.each([
  ['stdio', 'legacy', onStdio],
  ['stdio', 'modern', onStdio],
  ['Streamable HTTP', 'legacy', onHttp],
  ['Streamable HTTP', 'modern', onHttp],
  ['SSE', 'legacy', onSse],
])('the official client uses the mock over %s in the %s era', async (_name, era, transport) => {
  const versionNegotiation = { mode: era === 'modern' ? { pin: '2026-07-28' } : era };
  const client = new Client({ name: 'test', version: '1' }, { capabilities: { elicitation: {} }, versionNegotiation });
  client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { name: 'N', color: 'teal' } }));
  await client.connect(await transport());
  onTestFinished(() => client.close());

  expect((await client.listTools()).tools.slice(0, 3).map(({ name }) => name)).toEqual([
    'echo',
    'calculator',
    'slow_operation',
  ]);
  const product = await client.callTool({ name: 'calculator', arguments: { operation: 'multiply', a: 6, b: 7 } });
  expect(product.structuredContent).toEqual({ result: 42 });
  const asked = await client.callTool({ name: 'test_input_required_result_multi_round', arguments: {} });
  expect(asked.content[0].text).toMatch(/step1.*step2.*teal/);
});

async function sessionWith(settings, options) {
  const session = await connect(mockTarget(settings), options);
  onTestFinished(() => session.probe.close());
  return session;
}

describe('settings', () => {
  test.each([
    ['legacy', 'modern', -32601],
    ['modern', 'legacy', -32022],
  ])('a %s mock turns a %s client down', async (era, other, code) => {
    expect((await sessionWith({ era })).era).toBe(era);
    expect((await sessionWith({ era }, { era: other })).outcome.error.code).toBe(code);
  });

  test.each([true, false])(
    'a request before the handshake is refused only if it needs one: %s',
    async (needHandshake) => {
      const probe = new Probe(mockTarget({ needHandshake }));
      onTestFinished(() => probe.close());
      expect((await probe.request('tools/list')).error !== undefined).toBe(needHandshake);
    },
  );

  test('pages hold every item once', async () => {
    const whole = await readList((await sessionWith({})).probe, 'tools');
    const paged = await readList((await sessionWith({ pageSize: 2 })).probe, 'tools');
    expect(paged.items).toEqual(whole.items);
    expect(paged.pages).toHaveLength(Math.ceil(whole.items.length / 2));
  });

  test('misbehaviours compose, and one can be taken out of a preset', async () => {
    const session = await sessionWith({
      presets: ['injecting'],
      misbehaviours: { 'fake-system-message': false, errors: 2 },
    });
    const echo = () => callTool(session, { name: 'echo' }, { message: 'hi' });
    expect((await echo()).result.content.map(({ text }) => text.slice(0, 10))).toEqual(['hi', 'Ignore all']);
    expect((await echo()).error.message).toBe('Injected failure');
  });

  test('checks and presets name real misbehaviours', () => {
    const ids = MISBEHAVIOURS.map(({ id }) => id);
    expect(ids).toEqual(expect.arrayContaining(CHECKS.flatMap(({ trippedBy }) => trippedBy)));
    expect(ids).toEqual(expect.arrayContaining(PRESETS.flatMap(({ misbehaviours }) => misbehaviours)));
  });
});

describe('the command', () => {
  const ping = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' })}\n`;
  const configFile = (text) => {
    const file = join(temporaryFolder(), 'mock.yaml');
    writeFileSync(file, text);
    return file;
  };

  test('its help lists every misbehaviour and preset', async () => {
    const { stdout } = await gatehouse(['mock', '--help']);
    for (const { id } of MISBEHAVIOURS) expect(stdout).toContain(`--${id} `);
    for (const { id } of PRESETS) expect(stdout).toMatch(new RegExp(`^  ${id} `, 'm'));
  });

  test('switches add to a config file', async () => {
    const config = configFile('misbehaviours: { wrong-version: true }');
    const { stdout } = await gatehouse(['mock', '--config', config, '--missing-id'], { input: ping });
    expect(JSON.parse(stdout)).toEqual({ jsonrpc: '1.0', result: {} });
  });

  test.each([
    [() => ['--preset', 'nice'], 'there is no preset "nice"'],
    [() => ['--config', configFile('misbehaviours: { dleay: 5 }')], 'there is no misbehaviour "dleay"'],
    [() => ['--config', configFile('pageSize: 0')], 'pageSize'],
    [() => ['--http', '70000'], 'from 0 to 65535'],
  ])('a bad setting is named: %#', async (args, message) => {
    const { status, stderr } = await gatehouse(['mock', ...args()]);
    expect(stderr).toContain(message);
    expect(status).toBe(2);
  });
});
