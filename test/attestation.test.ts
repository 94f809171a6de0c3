import { existsSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createAuthority, issueCertificate, issueClientCertificate } from '../src/identity/certificates/authority.ts';
import { outcomeOf, rpc, toolsNamed } from './support/callers.ts';
import { gatehouse, temporaryFolder } from './support/command.ts';
import { listenScripted } from './support/loopback.ts';
import { HANDSHAKE } from './support/scripted-peer.ts';
import { connectOfficial, startServe } from './support/served.ts';
import { makeCertificates } from './support/tls-certificates.ts';
import { scriptedServer, wrapScripted, writeConfig } from './support/wrapped.ts';

const DAY = 86_400_000;
const authority = await createAuthority('Our CA', { from: Date.now() - 100 * DAY });
const tools = toolsNamed('read');

function saved(content) {
  const path = join(temporaryFolder(), 'file.pem');
  writeFileSync(path, content);
  return path;
}

test('C1-C7: each bad certificate is refused with its reason, and a good one put in its place passes', async () => {
  const upstream = scriptedServer({ tools });
  const issue = (options, signer = authority) =>
    issueCertificate(signer, { serverId: 'test', capabilities: ['tools'], holder: upstream.entry, ...options });
  const good = await issue();
  const certificate = saved(good);
  const wrapped = await wrapScripted(
    {},
    { config: { attestation: { ca: saved(authority.certificate) } }, server: { ...upstream.entry, certificate } },
  );
  const der = Buffer.from(good.replace(/-.*-/g, ''), 'base64').toString('latin1');
  const bad = [
    ['has expired', await issue({ from: Date.now() - 20 * DAY, days: 10 })],
    ['has not begun', await issue({ from: Date.now() + 10 * DAY })],
    ['CN/SAN mismatch', await issue({ serverId: 'other' })],
    ['signature', await issue({}, await createAuthority('Our CA'))],
    ['signature', Buffer.from(der.replace('capability:tools', 'capability:roots'), 'latin1')],
    ['not an X.509 certificate', 'garbage'],
    ['not an X.509 certificate', ''],
    ['command line', await issue({ holder: { command: 'another' } })],
  ];
  for (const [words, content] of bad) {
    writeFileSync(certificate, content);
    expect((await wrapped.call('read')).error).toMatchObject({
      message: expect.stringContaining(words),
      data: { stage: 'attestation' },
    });
  }
  expect(upstream.received('tools/call')).toEqual([]);
  writeFileSync(certificate, good);
  expect((await wrapped.call('read')).result).toBeDefined();
});

test('C7: with the cert command, a server attests, must go on doing so, and can be revoked', async () => {
  const home = temporaryFolder();
  const cert = (...args) => gatehouse(['cert', ...args], { home });
  const { entry } = scriptedServer({ tools: [...tools, ...toolsNamed('unpinned')] });
  const commandLine = ['--', entry.command, ...entry.args];
  const certificate = join(home, 'test.pem');
  const config = { attestation: { ca: join(home, 'ca/ca.pem') } };
  const start = (more, server) => wrapScripted({}, { home, config: more, server: { ...entry, ...server } });
  await cert('init');
  expect((await start(config)).greeting.error.data.stage).toBe('attestation');

  await cert(
    'issue',
    'test',
    '--capabilities',
    'tools',
    '--tools',
    writeConfig({ tools }),
    '--out',
    certificate,
    ...commandLine,
  );
  expect((await cert('show', certificate)).stdout).toMatch(/capabilities +tools\n.*\npinned tools +1/);
  expect(await cert('verify', certificate, 'test', ...commandLine)).toMatchObject({
    status: 0,
    stdout: 'valid: grants tools\n',
  });
  const attested = await start(config, { certificate });
  expect((await attested.request('tools/list')).result.tools).toEqual(tools);
  expect((await attested.call('read')).result).toBeDefined();
  expect((await attested.call('unpinned')).error.data.rule).toBe('not-certified');

  await cert('revoke', certificate);
  expect((await attested.call('read')).error.message).toContain('revoked');
  expect((await cert('verify', certificate, 'test')).status).toBe(1);
  expect((await start({})).greeting.error.message).toContain('has attested before');
  await cert('forget', 'test');
  expect((await start({})).greeting.result).toBeDefined();
});

test('a command that fails to attest is never run', async () => {
  const marker = join(temporaryFolder(), 'ran');
  const server = { args: ['-e', `require('fs').writeFileSync(${JSON.stringify(marker)}, ''); process.stdin.resume()`] };
  const wrapped = await wrapScripted({}, { config: { attestation: { ca: saved(authority.certificate) } }, server });
  expect((await wrapped.call('read')).error.data.stage).toBe('attestation');
  await wrapped.close();
  expect(existsSync(marker)).toBe(false);
});

test('C1, C8: the certificate grants sampling, and the configuration cannot add it', async () => {
  const ask = { method: 'sampling/createMessage', params: { messages: [], maxTokens: 10 } };
  const { entry } = scriptedServer({ tools, replies: { read: { ask } } });
  const certified = async (serverId, capabilities) =>
    saved(await issueCertificate(authority, { serverId, capabilities, holder: entry }));
  const served = await startServe({
    attestation: { ca: saved(authority.certificate) },
    servers: {
      granted: { ...entry, certificate: await certified('granted', ['tools', 'sampling']) },
      plain: { ...entry, certificate: await certified('plain', ['tools']), capabilities: ['tools', 'sampling'] },
    },
  });
  const asked = [];
  for (const name of ['granted', 'plain']) {
    const sample = () =>
      asked.push(name) && { role: 'assistant', model: 'none', content: { type: 'text', text: 'hi' } };
    const client = await connectOfficial(`${served.url}/${name}`, 'legacy', {
      capabilities: { sampling: {} },
      handlers: { [ask.method]: sample },
    });
    await client.callTool({ name: 'read', arguments: {} });
    await client.close();
  }
  expect(asked).toEqual(['granted']);
  expect(await served.log()).toContainEqual(
    expect.objectContaining({ server: 'plain', status: 'BLOCKED', stage: 'attestation' }),
  );
});

test('a copied certificate is worthless to a remote server with another TLS key, or without TLS', async () => {
  const { ca, server: own, client: other } = await makeCertificates();
  const remotes = {
    holder: await listenScripted({ tls: own }),
    copier: await listenScripted({ tls: other }),
    plain: await listenScripted(),
  };
  const servers = {};
  for (const [serverId, { url }] of Object.entries(remotes)) {
    const certificate = await issueCertificate(authority, {
      serverId,
      capabilities: ['tools'],
      holder: { tlsCertificate: own.cert },
    });
    servers[serverId] = { url, certificate: saved(certificate), ...(serverId !== 'plain' && { tls: { ca } }) };
  }
  const served = await startServe({ attestation: { ca: saved(authority.certificate) }, servers });
  const outcome = (name) => outcomeOf(connectOfficial(`${served.url}/${name}`).then((client) => client.listTools()));
  expect(await outcome('holder')).toBe('passed');
  for (const name of ['copier', 'plain']) {
    expect(await outcome(name)).toBe('attestation certificate-invalid');
    expect(remotes[name].seen.requests).toEqual([]);
  }
});

test('a client certificate authenticates over TLS until it is revoked', async () => {
  const { ca, server } = await makeCertificates();
  const auth = { clientCertificates: { ca: saved(authority.certificate) } };
  const served = await startServe({ tls: server, auth, servers: { files: scriptedServer({ tools }).entry } });
  const statusWith = ({ certificate: cert, key }) =>
    new Promise((resolve, reject) => {
      const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
      const options = { method: 'POST', headers, agent: false, ca, cert, key };
      request(served.url, options, (response) => resolve(response.resume().statusCode))
        .on('error', reject)
        .end(rpc('initialize', HANDSHAKE));
    });
  const good = await issueClientCertificate(authority, 'build-1');
  const forged = await issueClientCertificate(await createAuthority('Our CA'), 'build-1');
  expect([await statusWith(good), await statusWith(forged), await statusWith({})]).toEqual([200, 401, 401]);
  await gatehouse(['cert', 'revoke', saved(good.certificate)], served);
  expect(await statusWith(good)).toBe(403);
  expect(await served.log()).toContainEqual(expect.objectContaining({ principal: 'cert:build-1', status: 'SUCCESS' }));
});
