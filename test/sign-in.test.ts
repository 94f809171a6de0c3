import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from '@modelcontextprotocol/client';
import { createLocalJWKSet, jwtVerify, UnsecuredJWT } from 'jose';
import { expect, onTestFinished, test } from 'vitest';
import { storedCredentials } from '../src/identity/sign-in/credentials.ts';
import { apiKey, bearer, outcomeOf, postText, rawSession, rpc, toolsNamed } from './support/callers.ts';
import { gatehouse, gatehouseScript, temporaryFolder } from './support/command.ts';
import { EXCHANGE_GRANT, signInAs, startIdentityProvider } from './support/identity-provider.ts';
import { listenScripted } from './support/loopback.ts';
import { connectOfficial, startServe } from './support/served.ts';
import { scriptedServer, startOnStdio, writeConfig } from './support/wrapped.ts';

/** The audience is the gateway's own URL, which is known only once it listens: so it is put in by a reload. */
async function gatewayTrusting({ issuer }, config) {
  const withAudience = (audience) => ({ ...config, auth: { issuer, audience, scopes: ['mcp'], ...config.auth } });
  const served = await startServe(withAudience('unknown'));
  writeConfig(withAudience(served.url), served.configFile);
  const metadata = new URL('/.well-known/oauth-protected-resource/mcp', served.url);
  await expect.poll(async () => (await fetch(metadata)).status, { timeout: 20_000 }).toBe(200);
  return served;
}

/** An upstream that takes only the provider's tokens for its own URL, and none that a test has put in `lapsed`. */
async function protectedServer({ issuer, jwk }) {
  const keys = createLocalJWKSet({ keys: [jwk] });
  const presented = [];
  const lapsed = new Set();
  const server = await listenScripted({
    async authenticate({ headers }) {
      const token = headers.authorization?.slice('Bearer '.length);
      presented.push(token);
      const verified = await jwtVerify(token, keys, { issuer, audience: server.url }).catch(() => undefined);
      if (verified && !lapsed.has(token)) return { principal: { id: verified.payload.sub } };
      return { status: 401, headers: { 'www-authenticate': 'Bearer scope="mcp"' }, reason: 'sign in' };
    },
    route(request, response) {
      if (!request.url.startsWith('/.well-known/')) return false;
      return Boolean(response.end(JSON.stringify({ resource: server.url, authorization_servers: [issuer] })));
    },
  });
  const callers = () =>
    server.seen.requests.filter(({ method }) => method === 'tools/call').map(({ call }) => call.principal.id);
  return { url: server.url, presented, lapsed, callers };
}

test('the official client finds the provider through our challenge, signs in, and is known by its roles', async () => {
  const provider = await startIdentityProvider({ claimsOf: () => ({ roles: ['finance'] }) });
  const access = { rules: [{ roles: ['finance'], tools: ['read'] }] };
  const served = await gatewayTrusting(provider, {
    access,
    servers: { files: scriptedServer({ tools: toolsNamed('read', 'write') }).entry },
  });
  const kept = {};
  const keep = (name) => (value) => void Object.assign(kept, { [name]: value });
  const redirectUrl = 'http://127.0.0.1/never-dialled';
  const authProvider = {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl], application_type: 'native', token_endpoint_auth_method: 'none' },
    ...{ clientInformation: () => kept.client, saveClientInformation: keep('client') },
    ...{ tokens: () => kept.tokens, saveTokens: keep('tokens') },
    ...{ codeVerifier: () => kept.verifier, saveCodeVerifier: keep('verifier') },
    ...{ discoveryState: () => kept.discovery, saveDiscoveryState: keep('discovery') },
    redirectToAuthorization: keep('page'),
  };
  const transport = () => new StreamableHTTPClientTransport(new URL(served.url), { authProvider });
  const first = transport();
  await expect(new Client({ name: 'test', version: '1' }).connect(first)).rejects.toThrow(UnauthorizedError);
  await first.finishAuth((await signInAs('alice', kept.page)).searchParams);

  const client = new Client({ name: 'test', version: '1' });
  await client.connect(transport());
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['read']);
  await client.callTool({ name: 'read', arguments: {} });
  await client.close();
  const log = await served.log();
  expect(log).toContainEqual(expect.objectContaining({ principal: 'user:alice', tool: 'read', status: 'SUCCESS' }));
  expect(JSON.stringify(log)).not.toContain(kept.tokens.access_token);
});

test('bad tokens and another caller’s session id are refused, and a good token stays on our side', async () => {
  const provider = await startIdentityProvider();
  const upstream = await listenScripted();
  const audience = 'https://gateway.example/mcp';
  const served = await startServe({
    auth: { issuer: provider.issuer, audience, scopes: ['mcp'] },
    servers: { remote: { url: upstream.url } },
  });
  const usual = { iss: provider.issuer, aud: audience, scope: 'mcp', sub: 'alice' };
  const token = await provider.mint(usual);
  const { call } = await rawSession(served.url, () => bearer(token));
  expect((await call('routed', {})).message.result).toBeDefined();

  const refused = [
    [401, 'issuer', provider.mint({ ...usual, iss: 'https://other.example' })],
    [401, 'audience', provider.mint({ ...usual, aud: upstream.url })],
    [401, 'expired', provider.mint({ ...usual, exp: 1 })],
    [401, 'algorithm', new UnsecuredJWT({ ...usual, exp: Date.now() }).encode()],
    [401, 'algorithm', provider.mint(usual, { alg: 'HS256' }, Buffer.from(JSON.stringify(provider.jwk)))],
    [403, 'error="insufficient_scope"', provider.mint({ ...usual, scope: 'openid' })],
  ];
  for (const [status, words, bad] of refused) {
    const answer = await call('routed', {}, bearer(await bad));
    expect([answer.status, answer.headers.get('www-authenticate')]).toEqual([status, expect.stringContaining(words)]);
  }
  expect((await call('routed', {}, bearer(await provider.mint({ ...usual, sub: 'bob' })))).status).toBe(404);
  const inUrl = await postText(`${served.url}?access_token=${token}`, rpc('ping'));
  expect(inUrl.headers.get('www-authenticate')).toBe(
    'Bearer realm="gatehouse", scope="mcp", resource_metadata="https://gateway.example/.well-known/oauth-protected-resource/mcp"',
  );

  expect(upstream.seen.requests.filter(({ method }) => method === 'tools/call')).toHaveLength(1);
  expect(
    JSON.stringify(upstream.seen.requests.map(({ call: { http }, params }) => [http.headers, params])),
  ).not.toContain(token);
});

test('after "gatehouse login", ten calls from two processes with a lapsed token make one refresh, and all succeed', async () => {
  const provider = await startIdentityProvider();
  const upstream = await protectedServer(provider);
  const home = temporaryFolder();
  const target = [
    '--config',
    writeConfig({ servers: { tracker: { url: upstream.url, signIn: { issuer: provider.issuer } } } }),
  ];
  const wrap = () => startOnStdio(['wrap', ...target], { home });
  expect((await wrap().initialize()).error.message).toContain('gatehouse login tracker');

  const login = spawn(process.execPath, [gatehouseScript, 'login', 'tracker', ...target], {
    env: { ...process.env, GATEHOUSE_HOME: home },
  });
  onTestFinished(() => void login.kill());
  const exited = once(login, 'exit');
  const [, page] = /sign in at (\S+)/.exec(await once(login.stderr, 'data'));
  await fetch(await signInAs('alice', page));
  expect(await exited).toEqual([0, null]);
  expect(provider.grants).toMatchObject([{ resource: upstream.url, code_verifier: expect.any(String) }]);
  const folder = join(home, 'credentials');
  expect(readdirSync(folder).map((file) => statSync(join(folder, file)).mode & 0o777)).toEqual([0o600]);

  const gateways = [wrap(), wrap()];
  await Promise.all(gateways.map((gateway) => gateway.initialize().then(() => gateway.request('tools/list'))));
  upstream.lapsed.add(storedCredentials(home).get(upstream.url).accessToken);
  const answers = await Promise.all(Array.from({ length: 10 }, (_, n) => gateways[n % 2].call('routed', { n })));
  expect(answers.map(({ error }) => error)).toEqual(Array(10).fill(undefined));
  expect(provider.grants.map((grant) => grant.grant_type)).toEqual(['authorization_code', 'refresh_token']);
  expect(upstream.callers()).toEqual(Array(10).fill('alice'));

  // Past its stated lifetime, a token is renewed before it is sent. This also shows that the grant survived.
  const stored = storedCredentials(home).get(upstream.url);
  storedCredentials(home).put(upstream.url, { ...stored, renewAt: 0 });
  const greetings = await Promise.all([wrap().initialize(), wrap().initialize()]);
  expect(greetings.map(({ error }) => error)).toEqual([undefined, undefined]);
  expect(provider.grants).toHaveLength(3);
  expect((await gatehouse(['login', 'tracker', ...target, '--logout'], { home })).stdout).toBe('Signed out\n');
  expect(readdirSync(folder)).toEqual([]);
});

test('a stored token goes to its own URL alone, and is redacted when the server echoes it', async () => {
  const home = temporaryFolder();
  const accessToken = randomUUID();
  const [own, other] = [await listenScripted(), await listenScripted()];
  storedCredentials(home).put(own.url, { accessToken });
  const gateways = [own, other].map(({ url }) => startOnStdio(['wrap', '--url', url], { home }));
  await Promise.all(gateways.map((gateway) => gateway.initialize()));
  expect([own, other].map(({ seen }) => seen.requests[0].call.http.headers.authorization)).toEqual([
    `Bearer ${accessToken}`,
    undefined,
  ]);

  const answer = gateways[0].call('wait');
  await expect.poll(() => own.seen.waiting, { timeout: 20_000 }).toHaveLength(1);
  own.seen.waiting[0].release({ note: `you sent ${accessToken}` });
  expect((await answer).result.structuredContent.note).toMatch(/^you sent \[REDACTED:/);
});

test.each(['legacy', 'modern'])(
  'with client credentials a server sees the gateway, and with token exchange each %s caller',
  async (era) => {
    const provider = await startIdentityProvider();
    const [shared, personal] = [await protectedServer(provider), await protectedServer(provider)];
    const signIn = (grant) => ({ grant, issuer: provider.issuer, scopes: ['mcp'], ...provider.machine });
    const audience = randomUUID();
    const ci = apiKey('ci');
    const served = await startServe({
      auth: { issuer: provider.issuer, audience, apiKeys: [ci.entry] },
      servers: {
        shared: { url: shared.url, signIn: signIn('client_credentials') },
        personal: { url: personal.url, signIn: signIn('token_exchange') },
      },
    });
    const tokens = await Promise.all(['alice', 'bob'].map((sub) => provider.mint({ sub, aud: audience })));
    const callAs = async (credential, name) => {
      const client = await connectOfficial(served.url, era, { headers: bearer(credential) });
      return outcomeOf(client.callTool({ name, arguments: {} }).finally(() => client.close()));
    };
    for (const token of [...tokens, tokens[0]]) {
      expect([await callAs(token, 'shared__routed'), await callAs(token, 'personal__routed')]).toEqual([
        'passed',
        'passed',
      ]);
    }
    expect(await callAs(ci.key, 'personal__routed')).toContain('a caller with an OAuth token');
    expect(shared.callers()).toEqual(Array(3).fill('gateway'));
    expect(personal.callers()).toEqual(['alice', 'bob', 'alice']);
    expect(provider.grants.map((grant) => grant.grant_type).sort()).toEqual([
      'client_credentials',
      EXCHANGE_GRANT,
      EXCHANGE_GRANT,
    ]);
    expect([...shared.presented, ...personal.presented].filter((token) => tokens.includes(token))).toEqual([]);
  },
);
