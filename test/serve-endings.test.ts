import { expect, test } from 'vitest';
import { apiKey, bearer, offlineIssuer, rawSession, rpc } from './support/callers.ts';
import { mockEntry, startServe } from './support/served.ts';
import { MODERN_META, scriptedServer, startOnStdio, textOf, writeConfig } from './support/wrapped.ts';

const LISTEN = { _meta: MODERN_META, notifications: { toolsListChanged: true } };

test('on SIGTERM, serve --stdio finishes the open call, refuses new ones and waits for no listen stream', async () => {
  const server = scriptedServer({ replies: { slow: { delayMs: 1000 } } });
  const session = startOnStdio(['serve', '--stdio', '--config', writeConfig({ servers: { one: server.entry } })]);
  const call = (name) => session.request('tools/call', { name, _meta: MODERN_META });
  session.send({ id: 'listen', method: 'subscriptions/listen', params: LISTEN });
  const slow = call('slow');
  await expect.poll(() => server.received('tools/call'), { interval: 5 }).toHaveLength(1);
  session.child.kill('SIGTERM');
  await expect.poll(async () => (await call('quick')).error?.message, { interval: 5 }).toMatch(/is shutting down/);
  expect(textOf(await slow)).toBe('ok');
  await expect.poll(() => session.child.exitCode, { timeout: 20_000 }).toBe(0);
});

test('streams of both eras end when their credential lapses; the session and other streams stay', async () => {
  const { auth, mint } = offlineIssuer();
  const [kept, removed] = [apiKey('kept'), apiKey('removed')];
  const configWith = (...keys) => ({
    auth: { ...auth, apiKeys: keys.map(({ entry }) => entry) },
    servers: { one: mockEntry() },
  });
  const served = await startServe(configWith(kept, removed));
  const open = async (headers, body?) => {
    const usual = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
    const response = await fetch(served.url, { method: body && 'POST', body, headers: { ...usual, ...headers } });
    const stream = { state: response.status === 200 ? 'open' : `refused with ${response.status}` };
    response.text().then(
      () => Object.assign(stream, { state: stream.state.replace('open', 'ended') }),
      () => Object.assign(stream, { state: 'broken' }),
    );
    return stream;
  };
  const modern = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'subscriptions/listen' };
  const listen = (credential) => open({ ...bearer(credential), ...modern }, rpc('subscriptions/listen', LISTEN));
  const fresh = bearer(await mint({}));
  const { session, send } = await rawSession(served.url, () => fresh);
  const byKey = await Promise.all([listen(kept.key), listen(removed.key)]);

  // With the 5 s of tolerance, it is good for 2 to 3 s.
  const brief = await mint({ exp: Math.floor(Date.now() / 1000) - 2 });
  const streams = [...byKey, ...(await Promise.all([open({ ...bearer(brief), ...session }), listen(brief)]))];
  writeConfig(configWith(kept), served.configFile);
  await expect.poll(() => streams.map(({ state }) => state)).toEqual(['open', 'ended', 'ended', 'ended']);
  expect((await send(rpc('ping'))).message.result).toEqual({});
});
