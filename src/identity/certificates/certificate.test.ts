import { X509Certificate } from 'node:crypto';
import { expect, test } from 'vitest';
import { createAuthority, issueCertificate, issueClientCertificate } from './authority.ts';
import { commandHolder, tlsKeyHolder, verifyCertificate } from './certificate.ts';

const DAY = 86_400_000;
const authority = await createAuthority('Our CA', { from: Date.now() - 100 * DAY });
const holder = { command: 'node', args: ['server.js'] };
const issue = (options, signer = authority) =>
  issueCertificate(signer, { serverId: 'files', capabilities: ['tools', 'prompts'], holder, ...options });
const verify = (content, options) =>
  verifyCertificate(content, { ca: authority.certificate, serverId: 'files', ...options });
const good = await issue();

test('C1: a certificate from the CA verifies and grants its capabilities', () => {
  expect(verify(good)).toMatchObject({
    valid: true,
    certificate: { serverId: 'files', capabilities: ['tools', 'prompts'], issuer: 'Our CA' },
  });
});

test('C1: a name with commas and quotes stays one name, and a CA file may hold several CAs', async () => {
  const serverId = 'a, CN="files"+é';
  const certificate = await issue({ serverId });
  const ca = (await createAuthority('Next CA')).certificate + authority.certificate;
  expect(verify(certificate, { serverId, ca }).valid).toBe(true);
  expect(verify(certificate).valid).toBe(false);
});

test.each([
  [-20, 'has expired'],
  [10, 'has not begun'],
])('C2: ten days from day %i: the validity period %s', async (start, words) => {
  const { reason } = verify(await issue({ from: Date.now() + start * DAY, days: 10 }));
  expect(reason).toMatch(new RegExp(`validity period .* ${words}`));
});

test('C2: a certificate does not outlive its CA', async () => {
  const lapsed = await createAuthority('Old CA', { from: Date.now() - 9 * DAY, days: 1 });
  expect(verify(await issue({}, lapsed), { ca: lapsed.certificate }).reason).toContain("the CA's validity period");
});

test('C3: presented for another server, it fails on CN/SAN', () => {
  expect(verify(good, { serverId: 'mail' }).reason).toContain('CN/SAN mismatch');
});

test('C4: another CA fails, also under our CA’s name, as does its self-signed certificate', async () => {
  const impostor = await createAuthority('Our CA');
  for (const content of [
    await issue({}, impostor),
    await issue({}, await createAuthority('Other')),
    impostor.certificate,
  ]) {
    expect(verify(content).reason).toContain('signature');
  }
});

test('C5: any one byte altered, garbage and empty input fail without a crash', () => {
  const { raw } = new X509Certificate(good);
  expect(verify(raw).valid).toBe(true);
  const altered = [...raw].map((byte, index) => Buffer.from(raw).fill(byte ^ 1, index, index + 1));
  expect([...altered, 'garbage', '', good.slice(0, 200)].filter((content) => verify(content).valid)).toEqual([]);
});

test('C6: the CA’s signature covers the capability list', () => {
  const original = new X509Certificate(good).raw.toString('latin1');
  const edited = Buffer.from(original.replace('capability:tools', 'capability:roots'), 'latin1');
  expect(new X509Certificate(edited).subjectAltName).toContain('roots');
  expect(verify(edited).reason).toContain('signature');
});

test('a copy is worthless to another command line or another TLS key', async () => {
  expect(verify(good, { holder: commandHolder('node', ['server.js']) }).valid).toBe(true);
  expect(verify(good, { holder: commandHolder('node server.js') }).reason).toContain('command line');
  const [own, other] = await Promise.all(['own', 'other'].map((name) => issueClientCertificate(authority, name)));
  const remote = await issue({ holder: { tlsCertificate: own.certificate } });
  const heldBy = ({ certificate }) => ({ holder: tlsKeyHolder(new X509Certificate(certificate)) });
  expect(verify(remote, heldBy(own)).valid).toBe(true);
  expect(verify(remote, heldBy(other)).reason).toContain('TLS key');
});

test('F5: a certificate without capabilities is neither issued nor accepted', async () => {
  await expect(issue({ capabilities: [] })).rejects.toThrow('capabilities');
  expect(verify((await issueClientCertificate(authority, 'files')).certificate).reason).toContain('capabilities');
});
