import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ACTIVE_CHECKS } from '../src/lab/active/checks/index.ts';
import { listenersOn } from '../src/lab/active/checks/listening-address.ts';
import { Practice } from '../src/lab/practice/practice.ts';
import { servePracticeOverHttp } from '../src/lab/practice/serve-http.ts';
import { assessed, peerWith, tool } from './support/assessed.ts';
import { gatehouse, temporaryFolder } from './support/command.ts';
import { newerNode } from './support/newer-node.ts';
import { makeCertificates } from './support/tls-certificates.ts';

const node = await newerNode();
const ACCESS = ACTIVE_CHECKS.filter(({ phase }) => phase <= 3).map(({ id }) => id);
const bearer = (token) => ({ authorization: `Bearer ${token}` });

async function assessPractice(hardened, only = ACCESS) {
  const practice = new Practice({ hardened, host: { home: temporaryFolder(), env: process.env }, exit() {} });
  const { listener, tokens } = await servePracticeOverHttp(practice, 0, () => {});
  onTestFinished(() => listener.close().then(() => practice.close()));
  const result = await assessed(
    { kind: 'url', name: 'practice', url: `${listener.url}/mcp`, headers: bearer(tokens.first) },
    {
      only,
      calls: [{ tool: 'get_invoice', args: { id: 'inv-1' } }],
      owned: ['get_invoice'],
      otherHeaders: bearer(tokens.second),
      badTokens: { audience: tokens.audience, scope: tokens.scope },
    },
  );
  return { ...result, tokens };
}

/** A server that admits whoever `admits` says, and answers with these headers. */
async function handWritten({ admits = () => true, headers = {}, tls }) {
  const peer = peerWith([tool('get_time', '', {}, () => 'noon')]);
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
  const { check } = await assessed({ ...target, tls: { ca } }, { only: ['transport-encryption'] });
  expect(check('transport-encryption').status).toBe(status);
});

test.skipIf(!node)('a server with classical key exchange alone is pointed out', async () => {
  const { ca, server } = await makeCertificates();
  const { url } = await handWritten({ tls: { ...server, ecdhCurve: 'X25519' } });
  const config = join(temporaryFolder(), 'servers.json');
  writeFileSync(config, JSON.stringify({ servers: { old: { url, tls: { ca } } } }));
  const { stdout } = await gatehouse(
    ['scan', '--active', '--authorized-by', 'me', '--only', 'post-quantum', '--format', 'json', '--config', config],
    { node },
  );
  expect(JSON.parse(stdout).findings).toMatchObject([{ id: 'post-quantum', where: 'support', severity: 'info' }]);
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
