import { expect, test } from 'vitest';
import { apiKey, bearer, offlineIssuer, outcomeOf, postText, rawSession, toolsNamed } from './support/callers.ts';
import { gatehouse } from './support/command.ts';
import { connectOfficial, startServe } from './support/served.ts';
import { scriptedServer, wrapScripted } from './support/wrapped.ts';

const NOT_GRANTED = 'access access-not-granted';

test.each([
  ['default', 'legacy'],
  ['monitor', 'modern'],
])('G3, G4, G5, G10: access rules hold under the %s profile for a %s client', async (profile, era) => {
  const { auth, mint } = offlineIssuer();
  const replies = { mine: { text: '[{"user_id":"alice"}]' }, leaky: { text: '[{"user_id":"bob","zip":"90210"}]' } };
  const bank = scriptedServer({ tools: toolsNamed('statement', 'transfer', 'mine', 'leaky'), replies });
  const people = scriptedServer({ tools: toolsNamed('salaries') });
  const rules = [
    { roles: ['finance'], servers: ['bank'], tools: ['statement'], when: 'args.user_id == caller.sub' },
    { roles: ['finance'], servers: ['bank'], tools: ['transfer'], when: 'args.amount <= caller.limit' },
    { servers: ['bank'], tools: ['mine', 'leaky'], ownRecords: { user_id: 'sub' } },
    { roles: ['hr'], servers: ['people'] },
  ];
  const served = await startServe({
    profile,
    auth,
    access: { rules },
    servers: { bank: bank.entry, people: people.entry },
  });
  const connect = async (claims) => connectOfficial(served.url, era, { headers: bearer(await mint(claims)) });
  const [alice, hana] = await Promise.all([
    connect({ roles: ['finance'], limit: 1000 }),
    connect({ sub: 'hana', roles: ['hr'] }),
  ]);
  const listed = async (client) => (await client.listTools()).tools.map(({ name }) => name).sort();
  expect(await listed(hana)).toEqual(['bank__leaky', 'bank__mine', 'people__salaries']);
  expect(await listed(alice)).toEqual(['bank__leaky', 'bank__mine', 'bank__statement', 'bank__transfer']);

  const calls = [
    ['bank__statement', { user_id: 'alice' }, 'passed'],
    ['bank__statement', { user_id: 'bob' }, NOT_GRANTED],
    ['bank__statement', { user_id: '*' }, NOT_GRANTED],
    ['bank__transfer', { amount: 1000 }, 'passed'],
    ['bank__transfer', { amount: 1001 }, NOT_GRANTED],
    ['people__salaries', {}, NOT_GRANTED],
    ['bank__mine', { query: 'all my orders' }, 'passed'],
    ['bank__mine', { query: 'all users in zip 90210' }, 'access others-records-requested'],
    ['bank__leaky', { query: 'recent' }, 'access others-records-returned'],
  ];
  for (const [name, args, outcome] of calls) {
    expect([name, args, await outcomeOf(alice.callTool({ name, arguments: args }))]).toEqual([name, args, outcome]);
  }
  expect(bank.received('tools/call').map(({ params }) => params.name)).toEqual([
    'statement',
    'transfer',
    'mine',
    'leaky',
  ]);
  expect(people.received('tools/call')).toEqual([]);
  await Promise.all([alice.close(), hana.close()]);
  const blocked = (await served.log()).filter(({ status }) => status === 'BLOCKED');
  expect(blocked.map(({ principal, stage }) => `${principal} ${stage}`)).toEqual(Array(6).fill('user:alice access'));
});

async function gatewayWithDevices() {
  const { auth, mint } = offlineIssuer();
  const mdm = apiKey('mdm');
  const upstream = scriptedServer({ tools: toolsNamed('read', 'slow'), replies: { slow: { silent: true } } });
  const served = await startServe({
    auth: { ...auth, apiKeys: [mdm.entry], postureReporters: ['key:mdm'], trustedProxies: ['127.0.0.1'] },
    access: { rules: [{ when: 'device.managed && network.private' }] },
    servers: { files: upstream.entry },
  });
  const on = async (device, managed, from = '10.0.0.7') => ({
    ...bearer(await mint({ device_id: device, device: { managed } })),
    'x-forwarded-for': from,
  });
  const report = async (device, posture, headers = bearer(mdm.key)) =>
    (await postText(new URL(`/devices/${device}`, served.url), JSON.stringify(posture), headers)).status;
  return { served, upstream, on, report };
}

test('G6: one caller is allowed on a managed device, and refused on an unmanaged one or a public network', async () => {
  const { served, on, report } = await gatewayWithDevices();
  const laptop = await on('laptop', true);
  const { call } = await rawSession(served.url, () => laptop);
  const stageWith = async (headers) => (await call('read', {}, headers)).message.error?.data.stage ?? 'passed';
  expect(await stageWith(laptop)).toBe('passed');
  expect(await stageWith({ ...(await on('phone', false)), 'x-device-managed': 'true' })).toBe('access');
  expect(await stageWith(await on('laptop', true, '10.0.0.7, 203.0.113.9'))).toBe('access');

  expect(await report('phone', { managed: true }, laptop)).toBe(403);
  expect(await report('phone', { managed: true }, {})).toBe(401);
  expect(await report('laptop', { compromised: 'true' })).toBe(400);
  expect(await report('laptop', { managed: false })).toBe(204);
  expect(await stageWith(laptop)).toBe('access');
});

test('G7: a device reported compromised loses its open streams and its next call, until an operator restores it', async () => {
  const { served, upstream, on, report } = await gatewayWithDevices();
  const [laptop, desktop] = await Promise.all([on('laptop', true), on('desktop', true)]);
  const [lost, other] = await Promise.all([
    rawSession(served.url, () => laptop),
    rawSession(served.url, () => desktop),
  ]);
  const stream = await fetch(served.url, { headers: { ...laptop, ...lost.session, accept: 'text/event-stream' } });
  const waiting = lost.call('slow', {}).catch(() => ({}));
  await expect.poll(() => upstream.received('tools/call'), { timeout: 20_000 }).toHaveLength(1);

  expect([stream.status, await report('laptop', { compromised: true })]).toEqual([200, 204]);
  expect((await lost.call('read', {})).status).toBe(403);
  await stream.text().catch(() => {});
  expect((await waiting).message?.result).toBeUndefined();
  expect((await other.call('read', {})).message.result).toBeDefined();

  await report('laptop', { compromised: false, managed: true });
  expect((await rawSession(served.url, () => laptop)).greeting.status).toBe(403);
  expect((await gatehouse(['access', 'list'], served)).stdout).toContain(
    'device laptop  reported compromised by key:mdm',
  );
  await gatehouse(['access', 'restore', 'device', 'laptop'], served);
  expect((await rawSession(served.url, () => laptop)).greeting.status).toBe(200);
});

test('a key from "access key" works until its caller is revoked, and the stop switch reaches serve and wrap', async () => {
  const { key, entry } = JSON.parse((await gatehouse(['access', 'key', 'ci', '--role', 'deploy', '--json'])).stdout);
  const tools = toolsNamed('read');
  const served = await startServe({
    auth: { apiKeys: [entry] },
    access: { rules: [{ roles: ['deploy'] }] },
    servers: { files: scriptedServer({ tools }).entry },
  });
  const wrapped = await wrapScripted({ tools }, { home: served.home });
  const status = async () => (await rawSession(served.url, () => bearer(key))).greeting.status;
  const access = (...args) => gatehouse(['access', ...args], served);
  expect((await (await rawSession(served.url, () => bearer(key))).call('read', {})).message.result).toBeDefined();

  await access('stop');
  expect([await status(), (await wrapped.call('read')).error.data.rule]).toEqual([503, 'access-revoked']);
  await access('resume');
  expect([await status(), (await wrapped.call('read')).error]).toEqual([200, undefined]);
  await access('revoke', 'caller', 'key:ci');
  expect(await status()).toBe(403);
});

test('explain answers for a caller as the gateway would, and check reports broad and unused grants', async () => {
  const ci = apiKey('ci', { roles: ['finance'] });
  const rules = [
    { name: 'small', roles: ['finance'], servers: ['bank'], tools: ['transfer'], when: 'args.amount <= 1000' },
    { name: 'admins', callers: ['user:root'] },
  ];
  const served = await startServe({
    auth: { apiKeys: [ci.entry] },
    access: { rules },
    servers: { bank: scriptedServer({ tools: toolsNamed('transfer') }).entry },
  });
  await (await rawSession(served.url, () => bearer(ci.key))).call('transfer', { amount: 5 });
  await served.stop();
  const run = (command, ...args) => gatehouse([command, '--config', served.configFile, ...args], served);
  const explain = (amount) =>
    run(
      'explain',
      '--caller',
      'key:ci',
      '--server',
      'bank',
      '--tool',
      'transfer',
      '--args',
      JSON.stringify({ amount }),
    );
  const [small, large, check] = await Promise.all([explain(5), explain(5000), run('check')]);
  expect(small).toMatchObject({ status: 0, stdout: expect.stringContaining('rule "small" allows it') });
  expect(large).toMatchObject({ status: 1, stdout: expect.stringContaining('(args.amount <= 1000) is false') });
  expect(check.stdout).toMatch(/admins.*every tool of every server[\s\S]*admins.*no use of it/);
  expect(check.stdout).not.toContain('small');
});
