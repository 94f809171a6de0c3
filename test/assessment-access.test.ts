import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { targetOf } from '../src/cli/lab/targets.ts';
import { ACTIVE_CHECKS } from '../src/lab/active/checks/index.ts';
import { listenersOn } from '../src/lab/active/checks/listening-address.ts';
import { assess, replay } from '../src/lab/assessment.ts';
import { Practice } from '../src/lab/practice/practice.ts';
import { servePracticeOverHttp } from '../src/lab/practice/serve-http.ts';
import { assessed, peerWith, tool } from './support/assessed.ts';
import { gatehouse, temporaryFolder } from './support/command.ts';
import { newerNode } from './support/newer-node.ts';
import { makeCertificates } from './support/tls-certificates.ts';

const node = await newerNode();
const ACCESS = ACTIVE_CHECKS.filter(({ phase }) => phase <= 3).map(({ id }) => id);
const statusesOf = ({ cases }) => cases.map(({ status }) => status);
const bearer = (token) => ({ authorization: `Bearer ${token}` });

async function servePractice(hardened) {
  const practice = new Practice({ hardened, host: { home: temporaryFolder(), env: process.env }, exit() {} });
  const { listener, tokens } = await servePracticeOverHttp(practice, 0, () => {});
  onTestFinished(() => listener.close().then(() => practice.close()));
  const target = { kind: 'url', name: 'practice', url: `${listener.url}/mcp`, headers: bearer(tokens.first) };
  const supplies = {
    otherHeaders: bearer(tokens.second),
    badTokens: { audience: tokens.audience, scope: tokens.scope },
  };
  return { target, tokens, supplies };
}

async function assessPractice(hardened, only = ACCESS) {
  const { target, tokens, supplies } = await servePractice(hardened);
  const result = await assessed(target, {
    only,
    calls: [{ tool: 'get_invoice', args: { id: 'inv-1' } }],
    owned: ['get_invoice'],
    ...supplies,
  });
  return { ...result, tokens };
}

/** A server that admits whoever `admits` says, and answers with these headers. */
async function handWritten({
  admits = () => true,
  headers = {},
  tls,
  tools = [tool('get_time', '', {}, () => 'noon')],
}) {
  const peer = peerWith(tools);
  const handle = async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const message = JSON.parse(await text(request));
    if (!admits(request.headers)) return response.writeHead(401).end();
    if (message.id === undefined) return response.writeHead(202).end();
    response
      .writeHead(200, { 'content-type': 'application/json', ...headers })
      .end(JSON.stringify(await peer.request(message)));
  };
  const server = tls ? createTlsServer(tls, handle) : createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { kind: 'url', name: 'server', url: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}/mcp` };
}

describe('the practice server over HTTP', () => {
  test('each planted flaw of access is confirmed, and no token reaches the report', async () => {
    const { confirmed, report, tokens } = await assessPractice(false);
    expect(confirmed).toEqual(
      expect.arrayContaining([
        'anonymous-access',
        'token-validation',
        'tool-authorisation get_invoice',
        'object-ownership get_invoice',
      ]),
    );
    for (const token of Object.values(tokens)) expect(JSON.stringify(report)).not.toContain(token);
  });

  test('each has a case that the policy closes, a bare gateway does not, and the twin has mended', {
    timeout: 120_000,
  }, async () => {
    const [out, { target, tokens }] = [temporaryFolder(), await servePractice(false)];
    const auditLog = join(temporaryFolder(), 'silent.log');
    writeFileSync(auditLog, '');
    const supplied = [
      ...['--other-header', `Authorization: Bearer ${tokens.second}`, '--rate', '1000', '--format', 'json'],
      ...['--bad-token', `audience=${tokens.audience}`],
    ];
    const { stderr } = await gatehouse([
      ...['scan', '--active', '--authorized-by', 'me', '--only', [...ACCESS, 'audit-trail'].join(), '--out', out],
      ...['--url', target.url, '--header', `Authorization: Bearer ${tokens.first}`, '--audit-log', auditLog],
      ...['--call', 'get_invoice={"id":"inv-1"}', '--owned', 'get_invoice', '--bad-token', `scope=${tokens.scope}`],
      ...supplied,
    ]);
    expect(stderr).toMatch(/through it, (\d+) of \1 cases closed, (\d+) of \2 ordinary calls working\n/);
    const written = readdirSync(out).map((file) => readFileSync(join(out, file), 'utf8'));
    expect(Object.values(tokens).filter((token) => written.join().includes(token))).toEqual([]);

    const all = JSON.parse(readFileSync(join(out, 'regression.json'), 'utf8'));
    const kinds = ['anonymous-access', 'token-validation', 'tool-authorisation', 'object-ownership'];
    expect(new Set(all.findings.map(({ check }) => check))).toEqual(new Set([...kinds, 'audit-trail']));
    const cases = {
      ...all,
      calls: all.calls.filter(({ named }) => named),
      findings: kinds.map((kind) => all.findings.findLast(({ check }) => check === kind)),
    };
    writeFileSync(join(out, 'regression.json'), JSON.stringify(cases));
    writeFileSync(
      join(out, 'bare.json'),
      JSON.stringify({ servers: { bare: { url: target.url, headers: target.headers } } }),
    );
    const bare = await gatehouse(['verify', out, '--config', join(out, 'bare.json'), ...supplied]);
    const { direct, guarded } = JSON.parse(bare.stdout);
    const withoutScopeToken = ['open', 'open', 'untestable', 'open'];
    expect([bare.status, statusesOf(direct), statusesOf(guarded)]).toEqual([1, withoutScopeToken, withoutScopeToken]);

    const twin = await servePractice(true);
    expect(await replay(cases, twin.target, { ...twin.supplies, rate: 1000 })).toMatchObject({ passed: true });
  });

  test('the twin passes, and a canary that it may not be able to reach proves nothing', async () => {
    const { findings, check } = await assessPractice(true, [...ACCESS, 'internal-request', 'nosql-injection']);
    expect(findings).toEqual([]);
    for (const id of [
      'anonymous-access',
      'token-validation',
      'credential-replay',
      'tool-authorisation',
      'object-ownership',
      'nosql-injection',
    ])
      expect(check(id).status, id).toBe('passed');
    expect(check('internal-request').status).toBe('untestable');
  });
});

test('a server that reads a token without checking its signature is caught', async () => {
  const claims = Buffer.from('{"sub":"first"}').toString('base64url');
  const target = await handWritten({ admits: ({ authorization = '' }) => authorization.split('.')[1] === claims });
  const { findings } = await assessed({ ...target, headers: bearer(`head.${claims}.signature`) }, { only: ACCESS });
  expect(findings.map(({ where }) => where)).toEqual([
    'A token with the algorithm "none"',
    'A token with a wrong signature',
  ]);
});

test('a token case is not closed by a token that has run out, or by a server that now takes any', async () => {
  const token = (claims) => `head.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.signature`;
  const [foreign, stale] = [token({ aud: 'other' }), token({ aud: 'other', exp: 1 })];
  let admitted = ['Bearer good', `Bearer ${foreign}`];
  const server = await handWritten({ admits: ({ authorization }) => admitted?.includes(authorization) ?? true });
  const target = { ...server, headers: bearer('good') };
  const scope = { authorizedBy: 'the test', rate: 1000, badTokens: { audience: foreign } };
  const { cases } = await assess(target, scope, { only: ['token-validation'] });
  const statusWith = async (audience) =>
    statusesOf(await replay(cases, target, { rate: 1000, badTokens: { audience } }));
  expect([await statusWith(foreign), await statusWith(stale)]).toEqual([['open'], ['untestable']]);
  admitted = undefined;
  expect(await statusWith(foreign)).toEqual(['open']);
  admitted = ['Bearer good'];
  expect(await statusWith(foreign)).toEqual(['closed']);
});

test('a flawed HTTP server that cannot see the canaries is untestable, and what needs none is still found', async () => {
  // As in a container: every path ends below its own root, and it has no network.
  const root = temporaryFolder();
  const tools = [
    tool('read_file', '', { path: '' }, ({ path }) => readFileSync(join(root, join('/', path)))),
    tool('fetch_page', '', { url: '' }, () => Promise.reject(new Error('connect ECONNREFUSED'))),
    tool('render', '', { text: '' }, ({ text }) => text.replace(/{{(\d+)\*(\d+)}}/, (_, a, b) => a * b)),
  ];
  const needReach = ['path-escape', 'symlink-escape', 'command-injection', 'internal-request', 'unsafe-redirect'];
  const { check, confirmed } = await assessed(await handWritten({ tools }), {
    only: [...needReach, 'template-injection'],
    servedFolder: temporaryFolder(),
  });
  expect(needReach.filter((id) => check(id).status !== 'untestable')).toEqual([]);
  expect([check('path-escape').reason, confirmed]).toEqual([
    expect.stringContaining("out of the server's reach"),
    ['template-injection render'],
  ]);
});

test('a session id that stands in for credentials, and a nonce that works twice, are caught', async () => {
  const admits = (headers) => headers.authorization === 'Bearer good' || headers['mcp-session-id'] === 'one';
  const target = await handWritten({ admits, headers: { 'mcp-session-id': 'one' } });
  const { findings } = await assessed(
    { ...target, headers: { ...bearer('good'), 'x-nonce': '1' } },
    { only: ['credential-replay'] },
  );
  expect(findings.map(({ where }) => where)).toEqual(['x-nonce', 'no credentials']);
});

test('open CORS is a warning, and a loopback server without credentials is only information', async () => {
  const { findings } = await assessed(await handWritten({ headers: { 'access-control-allow-origin': '*' } }), {
    only: ACCESS,
  });
  expect(findings.map(({ id, severity }) => `${id} ${severity}`)).toEqual([
    'cross-origin-reads warning',
    'anonymous-access info',
  ]);
});

test.each([
  ['TLSv1', 'failed'],
  ['TLSv1.2', 'passed'],
])('a server that goes down to %s has %s', async (minVersion, status) => {
  const { ca, server } = await makeCertificates();
  const target = await handWritten({ tls: { ...server, minVersion, ciphers: 'DEFAULT@SECLEVEL=0' } });
  const { check } = await assessed(targetOf('server', { url: target.url, tls: { ca } }), {
    only: ['transport-encryption'],
  });
  expect(check('transport-encryption').status).toBe(status);
});

test('a caller without credentials shows no client certificate either', async () => {
  const { ca, server, client } = await makeCertificates();
  const { url } = await handWritten({ tls: { ...server, ca, requestCert: true } });
  const { check } = await assessed(targetOf('server', { url, tls: { ca, ...client } }), { only: ['anonymous-access'] });
  expect(check('anonymous-access').status).toBe('passed');
});

/** The hybrid has to be on both sides, so the server runs on the newer Node too. */
const TLS_SERVER = `
  const server = https.createServer(JSON.parse(process.env.TLS), async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id } = await require('stream/consumers').json(request);
    const result = { protocolVersion: '2025-11-25', capabilities: {}, tools: [] };
    response.writeHead(id === undefined ? 202 : 200, { 'content-type': 'application/json' });
    response.end(id === undefined ? '' : JSON.stringify({ jsonrpc: '2.0', id, result }));
  });
  server.listen(0, '127.0.0.1', () => console.log(String(server.address().port)));`;

test.skipIf(!node).each([
  ['X25519', [{ where: 'support', severity: 'info' }]],
  ['X25519MLKEM768:X25519', [{ where: 'preference', severity: 'warning' }]],
  ['X25519MLKEM768/X25519', [{ where: 'fallback', severity: 'info' }]],
  ['X25519MLKEM768', []],
])('a server with the key exchange %s gets the findings %j', async (ecdhCurve, expected) => {
  const { ca, server } = await makeCertificates();
  const child = spawn(node, ['-e', TLS_SERVER], { env: { TLS: JSON.stringify({ ...server, ecdhCurve }) } });
  onTestFinished(() => void child.kill());
  const url = `https://127.0.0.1:${Number(await once(child.stdout, 'data'))}/mcp`;
  const config = join(temporaryFolder(), 'servers.json');
  writeFileSync(config, JSON.stringify({ servers: { one: { url, tls: { ca } } } }));
  const { stdout } = await gatehouse(
    ['scan', '--active', '--authorized-by', 'me', '--only', 'post-quantum', '--format', 'json', '--config', config],
    { node },
  );
  const status = expected.length > 0 ? 'failed' : 'passed';
  expect(JSON.parse(stdout)).toMatchObject({ findings: expected, checks: [{ status }] });
});

test("the kernel's table tells a wildcard listener from a loopback one and from a connection", () => {
  const table = [
    '0: 00000000:1F40 00000000:0000 0A',
    '1: 0100007F:1F41 00000000:0000 0A',
    '2: 0100007F:1F40 0100007F:9999 01',
  ];
  expect([8000, 8001].map((port) => listenersOn(port, table.join('\n')))).toEqual([['00000000'], ['0100007F']]);
});

test('a dry run, or a run that nobody allowed, sends nothing', async () => {
  let requests = 0;
  const { url } = await handWritten({ admits: () => ++requests });
  const dry = await gatehouse(['scan', '--active', '--authorized-by', 'me', '--dry-run', '--url', url]);
  expect(dry).toMatchObject({ status: 0, stdout: expect.stringContaining('Phase 5') });
  expect(await gatehouse(['scan', '--active', '--url', url])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--authorized-by'),
  });
  expect(await gatehouse(['scan', '--dry-run', '--url', url])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('needs --active'),
  });
  expect(requests).toBe(0);
});
