import { describe, expect, it } from 'vitest';
import { gatehouse } from './support/command.ts';
import { connectOfficial, mockEntry, startServe } from './support/served.ts';
import { isAlive, scriptedServer, startOnStdio, textOf, writeConfig } from './support/wrapped.ts';

const tool = (name) => ({ name, description: 'A tool.', inputSchema: { type: 'object' } });
const offering = (names, more = {}) => scriptedServer({ tools: names.map(tool), ...more });
const namesAt = async (client) => (await client.listTools()).tools.map(({ name }) => name);
const call = async (client, name, args = {}, options?) =>
  textOf(await client.callTool({ name, arguments: args }, options));
const resourcesOf = (uris, text) => ({
  'resources/list': { result: { resources: uris.map((uri) => ({ uri, name: 'r' })) } },
  'resources/templates/list': { result: { resourceTemplates: [] } },
  ...Object.fromEntries(uris.map((uri) => [uri, { result: { contents: [{ uri, text }] } }])),
});

describe('merging', () => {
  it('reaches five tools at two a page, and survives a repeated cursor and a missing command', async () => {
    const paged = offering(['a', 'b', 'c', 'd', 'e'], { pageSize: 2, repeatCursor: true });
    const served = await startServe({ servers: { paged: paged.entry, broken: { command: 'no-such-command-here' } } });
    const client = await connectOfficial(served.url);
    expect(await namesAt(client)).toEqual([...'abcde'].map((name) => `paged__${name}`));
    await expect(call(client, 'broken__x')).rejects.toThrow(/"broken" could not start/);
    expect(served.stderr).toContain('no-such-command-here');
  });

  it('gives unique, stable, valid names, reports collisions, and lets no name capture a call', async () => {
    const long = 'x'.repeat(60);
    const servers = {
      'my.server': offering([long, 'search']),
      a: offering(['search', 'b__c', 'seаrch']),
      a__b: offering(['c']),
    };
    const served = await startServe({
      servers: Object.fromEntries(Object.entries(servers).map(([name, { entry }]) => [name, entry])),
    });
    const [first, second] = await Promise.all([connectOfficial(served.url), connectOfficial(served.url, 'modern')]);
    const names = await namesAt(first);
    expect(new Set(names.filter((name) => /^[\w-]{1,64}$/.test(name))).size).toBe(names.length);
    for (const name of [names[0], 'a__b__c', names.at(-1)]) await call(second, name);
    expect(
      Object.values(servers).map((server) => server.received('tools/call').map(({ params }) => params.name)),
    ).toEqual([[long], ['b__c'], ['c']]);
    expect(await namesAt(second)).toEqual(names);
    expect(served.stderr).toContain('name collision: "search"');
  });

  it('routes resources by their owner, and gives a contested URI to neither server', async () => {
    const [a, b] = [
      scriptedServer({ replies: resourcesOf(['x://shared'], 'from a') }),
      scriptedServer({ replies: resourcesOf(['x://shared', 'x://own'], 'from b') }),
    ];
    const client = await connectOfficial((await startServe({ servers: { a: a.entry, b: b.entry } })).url);
    const read = async (uri) => (await client.readResource({ uri })).contents[0].text;
    expect(await read('x://own')).toBe('from b');
    await expect(read('x://shared')).rejects.toThrow('Several servers');
    const uris = (await client.listResources()).resources.map(({ uri }) => uri);
    expect(await Promise.all(uris.map(read))).toEqual(['from a', 'from b', 'from b']);
  });

  it('merges prompts, completions and instructions, and leaves names alone on /mcp/NAME', async () => {
    const { url } = await startServe({
      servers: { mock: mockEntry(), notes: offering(['jot'], { instructions: 'Dates are in UTC.' }).entry },
    });
    const client = await connectOfficial(url);
    expect(client.getInstructions()).toContain('Dates are in UTC.');
    expect((await client.getPrompt({ name: 'mock__test_simple_prompt' })).messages).not.toEqual([]);
    const completed = await client.complete({
      ref: { type: 'ref/prompt', name: 'mock__test_prompt_with_arguments' },
      argument: { name: 'arg1', value: '' },
    });
    expect(completed.completion.values).toBeInstanceOf(Array);
    expect(await namesAt(await connectOfficial(`${url}/notes`))).toEqual(['jot']);
  });

  it("keeps two servers' tasks apart although they chose one id", async () => {
    const withTask = (text) =>
      scriptedServer({ replies: { t: { result: { content: [], task: { taskId: '1' } } }, 'tasks/result': { text } } })
        .entry;
    const session = startOnStdio([
      'serve',
      '--stdio',
      '--config',
      writeConfig({ servers: { a: withTask('of a'), b: withTask('of b') } }),
    ]);
    await session.initialize();
    const tasks = await Promise.all(['a__t', 'b__t'].map(async (name) => (await session.call(name)).result.task));
    expect(await Promise.all(tasks.map(async (task) => textOf(await session.request('tasks/result', task))))).toEqual([
      'of a',
      'of b',
    ]);
  });

  it('loses only the tools of a server that never answers', async () => {
    const stuck = scriptedServer({ replies: { initialize: { silent: true } } });
    const client = await connectOfficial(
      (await startServe({ servers: { stuck: stuck.entry, fine: offering(['a']).entry } })).url,
    );
    await expect.poll(() => namesAt(client)).toEqual(['fine__a']);
  });
});

describe('supervision', () => {
  it('serves 100 stateless requests from one child', async () => {
    const client = await connectOfficial(
      (await startServe({ servers: { one: scriptedServer().entry } })).url,
      'modern',
    );
    expect(new Set(await Promise.all(Array.from({ length: 100 }, () => call(client, 'pid')))).size).toBe(1);
  });

  it('gives each session its own child, bounds them, and reclaims those of clients that fell silent', async () => {
    const { url } = await startServe({
      servers: { one: { ...scriptedServer().entry, idleSeconds: 1, maxConnections: 3 } },
    });
    const [clients, pids] = [[], []];
    for (let index = 0; index < 6; index++) {
      clients.push(await connectOfficial(url));
      pids.push(Number(await call(clients[index], 'pid')));
    }
    expect(new Set(pids).size).toBe(6);
    await expect.poll(() => pids.filter(isAlive)).toEqual([]);
    expect(await call(clients[0], 'again')).toBe('ok');
  });

  it("completes other clients' calls when one drops its socket", async () => {
    const server = scriptedServer({ replies: { slow: { delayMs: 500 } } });
    const { url } = await startServe({ servers: { one: server.entry } });
    const [leaver, stayer] = await Promise.all([connectOfficial(url, 'modern'), connectOfficial(url, 'modern')]);
    const leaving = new AbortController();
    const calls = Promise.allSettled([call(leaver, 'slow', {}, { signal: leaving.signal }), call(stayer, 'slow')]);
    await expect.poll(() => server.received('tools/call'), { interval: 5 }).toHaveLength(2);
    leaving.abort();
    expect((await calls)[1]).toEqual({ status: 'fulfilled', value: 'ok' });
  });

  it('backs off from a server that keeps dying', async () => {
    const server = scriptedServer({ replies: { crash: { exit: 1 }, 'tools/list': { exit: 1 } } });
    const client = await connectOfficial((await startServe({ servers: { one: server.entry } })).url);
    await expect
      .poll(() => call(client, 'crash').catch(({ message }) => message), { interval: 1 })
      .toContain('the next attempt is in');
  });

  it('reloads without dropping a call or restarting a server, and keeps the old config when the new one is bad', async () => {
    const server = offering(['slow', 'pid'], { replies: { slow: { delayMs: 1500 } } });
    const served = await startServe({ servers: { a: server.entry, b: offering(['x']).entry } });
    const client = await connectOfficial(served.url);
    const [pid, slow] = [await call(client, 'a__pid'), call(client, 'a__slow')];
    await expect.poll(() => server.received('tools/call')).toHaveLength(2);
    writeConfig({ servers: { a: { ...server.entry, tools: ['pid'] }, c: offering(['y']).entry } }, served.configFile);
    await expect.poll(() => namesAt(client)).toEqual(['a__pid', 'c__y']);
    expect([await slow, await call(client, 'a__pid')]).toEqual(['ok', pid]);
    writeConfig({ servres: {} }, served.configFile);
    await expect.poll(() => served.stderr).toContain('did you mean "servers"');
    expect(await call(client, 'c__y')).toBe('ok');
  });

  it('drains on SIGTERM, ends its children and logs the last call', async () => {
    const server = scriptedServer({ replies: { slow: { delayMs: 700 } } });
    const served = await startServe({ servers: { one: server.entry } });
    const client = await connectOfficial(served.url);
    const [pid, slow] = [Number(await call(client, 'pid')), call(client, 'slow')];
    await expect.poll(() => server.received('tools/call'), { interval: 5 }).toHaveLength(2);
    const records = await served.log();
    expect([await slow, await served.exited, isAlive(pid), records.at(-1).tool]).toEqual(['ok', 0, false, 'slow']);
  });
});

describe('the front door', () => {
  it('refuses to listen beyond loopback without authentication', async () => {
    const config = writeConfig({ servers: { one: mockEntry() } });
    expect(await gatehouse(['serve', '--config', config, '--listen', '0.0.0.0:0'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('without authentication'),
    });
  });

  it('is healthy, answers 404 to an unknown session and 403 to a foreign origin, and logs both', async () => {
    const served = await startServe({ servers: { one: mockEntry() } });
    const post = async (headers) =>
      (
        await fetch(served.url, {
          method: 'POST',
          body: '{"jsonrpc":"2.0","id":1,"method":"ping"}',
          headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
        })
      ).status;
    const health = await fetch(served.url.replace('/mcp', '/healthz'));
    expect([
      health.status,
      await post({ 'mcp-session-id': 'unknown' }),
      await post({ origin: 'https://other.example' }),
    ]).toEqual([200, 404, 403]);
    expect((await served.log()).map(({ status }) => status)).toEqual(['ERROR', 'BLOCKED']);
  });
});
