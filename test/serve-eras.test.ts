import { describe, expect, it } from 'vitest';
import { officialServer, temporaryFolder } from './support/command.ts';
import { startHttpMock } from './support/mock-server.ts';
import { connectOfficial, mockEntry, startServe } from './support/served.ts';
import { MODERN_META, startOnStdio, textOf } from './support/wrapped.ts';

const capabilities = ['tools', 'resources', 'prompts', 'sampling', 'elicitation', 'roots'];
const ANSWERING = {
  capabilities: { sampling: {}, elicitation: {} },
  handlers: {
    'sampling/createMessage': () => ({
      role: 'assistant',
      model: 'm',
      content: { type: 'text', text: 'a sampled reply' },
    }),
    'elicitation/create': () => ({ action: 'accept', content: { username: 'u-1', email: 'u-1@mail.example' } }),
  },
};
const onlyEra = (era) => ['--era', era, ...(era === 'legacy' ? ['--need-handshake'] : [])];
const PAIRINGS = ['legacy', 'modern'].flatMap((client) =>
  ['legacy', 'modern'].flatMap((server) => ['stdio', 'HTTP'].map((over) => [client, server, over])),
);

describe('bridging the eras', () => {
  it.for(PAIRINGS)(
    'a %s client uses a %s server on %s: tools, progress, sampling, elicitation',
    async ([clientEra, serverEra, over], { onTestFinished }) => {
      const remote = over === 'HTTP' ? await startHttpMock(...onlyEra(serverEra)) : undefined;
      onTestFinished(() => remote?.stop());
      const server = { ...(remote ? { url: remote.url } : mockEntry(...onlyEra(serverEra))), capabilities };
      const { url } = await startServe({ servers: { one: server, other: mockEntry() } });
      const client = await connectOfficial(url, clientEra, ANSWERING);
      const call = async (name, args, options) =>
        textOf(await client.callTool({ name: `one__${name}`, arguments: args }, options));

      expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(
        expect.arrayContaining(['one__echo', 'other__echo']),
      );
      expect(await call('test_sampling', { prompt: 'Name a colour.' })).toContain('a sampled reply');
      expect(await call('test_elicitation', { message: 'Who is this?' })).toContain('u-1@mail.example');
      const progress = [];
      await call('test_tool_with_progress', {}, { onprogress: (step) => progress.push(step.progress) });
      expect(progress.length).toBeGreaterThan(1);
    },
  );

  it("a modern client's roots reach the official filesystem server, which asks outside any call", async () => {
    const [first, root] = [temporaryFolder(), temporaryFolder()];
    const { url } = await startServe({
      servers: { files: { command: process.execPath, args: [officialServer('filesystem'), first] } },
    });
    const client = await connectOfficial(url, 'modern', {
      capabilities: { roots: {} },
      handlers: { 'roots/list': () => ({ roots: [{ uri: `file://${root}` }] }) },
    });
    await expect
      .poll(async () => textOf(await client.callTool({ name: 'list_allowed_directories', arguments: {} })))
      .toContain(root);
  });

  it("a modern client's listen stream carries the official everything server's resource updates", async () => {
    const everything = { command: process.execPath, args: [officialServer('everything'), 'stdio'] };
    const session = startOnStdio([
      'serve',
      '--stdio',
      '--config',
      (await startServe({ servers: { everything, mock: mockEntry() } })).configFile,
    ]);
    const uri = 'demo://resource/static/document/architecture.md';
    session.send({
      id: 'watch',
      method: 'subscriptions/listen',
      params: { notifications: { resourceSubscriptions: [uri] }, _meta: MODERN_META },
    });
    await expect.poll(() => session.messages[0]?.method).toBe('notifications/subscriptions/acknowledged');
    await session.request('tools/call', {
      name: 'everything__toggle-subscriber-updates',
      arguments: {},
      _meta: MODERN_META,
    });
    const update = {
      method: 'notifications/resources/updated',
      params: { uri, _meta: { 'io.modelcontextprotocol/subscriptionId': 'watch' } },
    };
    await expect.poll(() => session.messages).toContainEqual(expect.objectContaining(update));
  });

  it.each([
    ['legacy', 'modern'],
    ['modern', 'legacy'],
  ])('wrap serves a %s client from a server that is only %s', async (clientEra, serverEra) => {
    const { command, args } = mockEntry(...onlyEra(serverEra));
    const session = startOnStdio(['wrap', '--', command, ...args]);
    if (clientEra === 'legacy') await session.initialize();
    const _meta = clientEra === 'modern' ? MODERN_META : undefined;
    expect(
      textOf(await session.request('tools/call', { name: 'echo', arguments: { message: 'across' }, _meta })),
    ).toContain('across');
  });

  it.for(['/mcp', '/sse'])('wrap --url guards a server at %s', async (path, { onTestFinished }) => {
    const remote = await startHttpMock();
    onTestFinished(remote.stop);
    const session = startOnStdio(['wrap', '--tools', 'echo', '--url', remote.url.replace('/mcp', path)]);
    await session.initialize();
    expect((await session.request('tools/list')).result.tools.map(({ name }) => name)).toEqual(['echo']);
    expect(textOf(await session.call('echo', { message: 'far' }))).toContain('far');
  });
});
