import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { gatehouse, temporaryFolder } from './support/command.ts';
import { isAlive, MODERN_META, startOnStdio, textOf, wrapScripted } from './support/wrapped.ts';

const rawText = (text) => `{"jsonrpc":"2.0","id":$ID,"result":{"content":[{"type":"text","text":"${text}"}]}}`;

describe('wrap relays faithfully', () => {
  it.each(['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25'])(
    'E1: initialize for %s comes back with the same id and version',
    async (protocolVersion) => {
      const session = await wrapScripted({}, { capabilities: null });
      const answer = await session.request(
        'initialize',
        { protocolVersion, capabilities: {}, clientInfo: { name: 'c', version: '1' } },
        'first',
      );
      expect(answer).toMatchObject({ id: 'first', result: { protocolVersion } });
    },
  );

  it('passes the era probe and its error through, so that a client can fall back', async () => {
    const session = await wrapScripted({}, { capabilities: null });
    expect((await session.request('server/discover', { _meta: MODERN_META })).error.code).toBe(-32601);
    expect((await session.initialize()).result.serverInfo.name).toBe('scripted');
  });

  it('forwards any allowed message unchanged, unknown methods and members included', async () => {
    const session = await wrapScripted();
    const key = fc.stringMatching(/^[a-z]{1,6}é?$/);
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        key,
        fc.integer(),
        fc.boolean(),
        fc.constant(null),
        fc.array(tie('value')),
        fc.dictionary(key, tie('value')),
      ),
    }));
    const sent = fc
      .sample(value, 100)
      .map((data, id) => ({ jsonrpc: '2.0', id: `p${id}`, method: 'vendor/anything', params: { data }, vendor: data }));
    await Promise.all(sent.map((message) => session.send(message) && session.answerTo(message.id)));
    expect(session.upstream.received('vendor/anything')).toEqual(JSON.parse(JSON.stringify(sent)));
  });

  it('works through a banner, blank lines and CRLF, and prints only JSON-RPC', async () => {
    const session = await wrapScripted({ replies: { noisy: { raw: `Starting up…\n\n\r\n${rawText('fine')}\r\n` } } });
    expect(textOf(await session.call('noisy'))).toBe('fine');
    expect(session.messages.map(({ jsonrpc }) => jsonrpc)).toEqual(['2.0', '2.0']);
  });

  it('keeps characters whole when they are written one byte at a time', async () => {
    const session = await wrapScripted({ replies: { slow: { raw: `${rawText('é日本🎉')}\n`, byteByByte: true } } });
    expect(textOf(await session.call('slow'))).toBe('é日本🎉');
  });

  it('keeps the digits of 9007199254740993 as id, argument and result, also beside a redaction', async () => {
    const password = `p${Date.now()}x`;
    const raw = `{"jsonrpc":"2.0","id":$ID,"result":{"isError":true,"n":9007199254740993,"why":"postgres://u:${password}@db.example/x"}}\n`;
    const session = await wrapScripted({ replies: { big: { raw } } });
    session.sendLine(
      '{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"name":"big","arguments":{"n":9007199254740993}}}',
    );
    await session.answerTo(9007199254740992);
    expect(session.upstream.receivedText()).toContain('"arguments":{"n":9007199254740993}');
    expect(session.lines.at(-1)).toMatch(/"id":9007199254740993,.*"n":9007199254740993,.*REDACTED/);
  });

  it('carries _meta to the server, and progress to the client before the result', async () => {
    const progress = { method: 'notifications/progress', params: { progressToken: 't', progress: 1 } };
    const session = await wrapScripted({ replies: { work: { before: [progress] } } });
    const _meta = { progressToken: 't', 'vendor.example/key': [1] };
    await session.request('tools/call', { name: 'work', _meta });
    expect(session.upstream.received('tools/call')[0].params._meta).toEqual(_meta);
    expect(session.messages.slice(1)).toMatchObject([progress, { result: {} }]);
  });

  it('passes a cancellation on, and drops the late answer', async () => {
    const session = await wrapScripted({ replies: { slow: { delayMs: 300 }, slower: { delayMs: 400 } } });
    session.send({ id: 'gone', method: 'tools/call', params: { name: 'slow' } });
    await expect.poll(() => session.upstream.received('tools/call')).toHaveLength(1);
    session.send({ method: 'notifications/cancelled', params: { requestId: 'gone', reason: 'changed my mind' } });
    await session.call('slower');
    expect(session.upstream.received('notifications/cancelled')[0].params).toEqual({
      requestId: 'gone',
      reason: 'changed my mind',
    });
    expect(session.messages.filter(({ id }) => id === 'gone').length).toBeLessThanOrEqual(1);
  });

  it('passes a 3.5 MB image and a 1 MB request', async () => {
    const result = {
      content: [{ type: 'image', mimeType: 'image/png', data: Buffer.alloc(2_700_000, 'png').toString('base64') }],
    };
    const session = await wrapScripted({ replies: { picture: { result } } });
    expect((await session.call('picture', { content: 'plain words. '.repeat(80_000) })).result).toEqual(result);
  });

  it('names the limit for an oversized frame from either side, and the next call works', async () => {
    const session = await wrapScripted(
      { replies: { huge: { text: 'x', times: 200_000 } } },
      { config: { limits: { maxFrameBytes: 100_000 } } },
    );
    expect((await session.call('huge')).error.message).toContain('limit of 100000 bytes');
    expect((await session.call('small', { text: 'x'.repeat(200_000) })).error.message).toContain(
      'limit of 100000 bytes',
    );
    expect(textOf(await session.call('small'))).toBe('ok');
  });

  it('F3: gives the waiting caller an error for a response with both result and error', async () => {
    const session = await wrapScripted({
      replies: { both: { raw: '{"jsonrpc":"2.0","id":$ID,"result":{},"error":{"code":1,"message":"x"}}\n' } },
    });
    expect((await session.call('both')).error.message).toContain('exactly one');
  });

  it('F2: answers and logs a frame of another version, and the server never sees it', async () => {
    const session = await wrapScripted();
    session.sendLine('{"jsonrpc":"1.0","id":"old","method":"ping"}');
    expect((await session.answerTo('old')).error.message).toContain('"2.0"');
    expect(await session.log()).toContainEqual(expect.objectContaining({ status: 'ERROR', request_id: 'old' }));
    expect(session.upstream.received('ping')).toEqual([]);
  });

  it('gives exactly one error past a time limit, and never hands the late reply to a reused id', async () => {
    const session = await wrapScripted(
      { replies: { slow: { delayMs: 2500, text: 'late' }, next: { delayMs: 800, text: 'mine' } } },
      { flags: ['--timeout', '2'] },
    );
    expect((await session.request('tools/call', { name: 'slow' }, 'same')).error.message).toContain('timed out');
    expect(textOf(await session.request('tools/call', { name: 'next' }, 'same'))).toBe('mine');
    expect(session.lines.join()).not.toContain('late');
    expect((await session.log()).map(({ status }) => status)).toContain('TIMEOUT');
  });

  it("refuses an id that is still open, so that it never gets another call's result", async () => {
    const session = await wrapScripted({ replies: { slow: { delayMs: 200, text: 'first' } } });
    for (const name of ['slow', 'other']) session.send({ id: 9, method: 'tools/call', params: { name } });
    await expect
      .poll(() => session.messages.slice(1))
      .toMatchObject([{ error: { code: -32600 } }, { result: { content: [{ text: 'first' }] } }]);
    expect(session.upstream.received('tools/call')).toHaveLength(1);
  });

  it('judges a batch member by member: the denied call is logged and never sent', async () => {
    const session = await wrapScripted({}, { server: { tools: ['allowed'] } });
    session.sendLine(
      JSON.stringify(
        ['allowed', 'denied'].map((name) => ({ jsonrpc: '2.0', id: name, method: 'tools/call', params: { name } })),
      ),
    );
    expect(await session.answerTo(undefined)).toMatchObject([
      { id: 'allowed', result: {} },
      { id: 'denied', error: { code: -32602 } },
    ]);
    expect(await session.log()).toContainEqual(expect.objectContaining({ tool: 'denied', status: 'BLOCKED' }));
    expect(session.upstream.receivedText()).not.toContain('denied');
  });

  it('stops reading a server whose client has stopped reading, and loses nothing', async () => {
    const session = await wrapScripted({ replies: { big: { text: 'word ', times: 100_000 } } });
    session.child.stdout.pause();
    const answers = Promise.all(Array.from({ length: 20 }, () => session.call('big')));
    await expect.poll(() => session.upstream.received('tools/call').length).toBeGreaterThan(0);
    session.child.stdout.resume();
    expect((await answers).map((answer) => textOf(answer).length)).toEqual(Array(20).fill(500_000));
  });
});

describe("wrap and its server's processes", () => {
  it('gives open calls an error when the server crashes, and the next call works after one new handshake', async () => {
    const session = await wrapScripted({ replies: { crash: { exit: 3 } } });
    expect((await session.call('crash')).error.message).toContain('exited with code 3');
    expect(textOf(await session.call('next'))).toBe('ok');
    expect(session.upstream.received('initialize')).toHaveLength(2);
  });

  it.each([
    ['our stdin closes', ({ child }) => child.stdin.end()],
    ['we get SIGTERM', ({ child }) => child.kill('SIGTERM')],
    ['we get SIGKILL', ({ child }) => child.kill('SIGKILL')],
  ])('ends a launcher and a grandchild that ignores SIGTERM when %s', async (_when, end) => {
    const file = join(temporaryFolder(), 'pids');
    const stubborn = `process.on('SIGTERM', () => {}); require('fs').writeFileSync(process.argv[1], process.pid + ' ' + process.ppid); setTimeout(() => {}, 60000)`;
    const launcher = `require('child_process').spawn(process.execPath, ['-e', ${JSON.stringify(stubborn)}, process.argv[1]], { stdio: 'inherit' })`;
    const session = startOnStdio(['wrap', '--', process.execPath, '-e', launcher, file]);
    await expect.poll(() => readFileSync(file, 'utf8')).toMatch(/\d \d/);
    end(session);
    await expect.poll(() => readFileSync(file, 'utf8').split(' ').map(Number).filter(isAlive)).toEqual([]);
  });

  it.each([
    [['no-such-command-here'], 'was not found'],
    [[process.execPath, '-e', 'console.error("no settings"); process.exit(4)'], 'no settings'],
  ])('exits with 2 and the cause when the server cannot start: %j', async (command, cause) => {
    const session = startOnStdio(['wrap', '--', ...command]);
    expect(await session.exited).toBe(2);
    expect(session.stderr).toContain(cause);
  });

  it('exits cleanly when input ends on a request that nothing is working on', async () => {
    const { status } = await gatehouse(['mock', '--hang'], { input: '{"jsonrpc":"2.0","id":1,"method":"ping"}\n' });
    expect(status).toBe(0);
  });

  it('answers piped requests before it exits', async () => {
    const input =
      '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_weather","arguments":{"city":"Oslo"}}}';
    const { stdout, status } = await gatehouse(['wrap', '--', process.execPath, 'examples/hostile-server.mjs'], {
      input,
    });
    expect([status, textOf(JSON.parse(stdout))]).toEqual([0, 'Oslo: 18 °C, light wind.']);
  });
});
