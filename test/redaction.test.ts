import { expect, test } from 'vitest';
import { fakeSecrets } from './support/fake-secrets.ts';
import { textOf, wrapScripted } from './support/wrapped.ts';

const fake = fakeSecrets();
const LEAK = `OperationalError: cannot reach ${fake.databaseUrl} with token=${fake.token} (3 tries)`;
const CLEAN =
  'OperationalError: cannot reach postgresql://app:[REDACTED:PASSWORD]@db.example:5432/orders with token=[REDACTED:TOKEN] (3 tries)';

const failure = (message, data?) => ({ error: { code: -32000, message, data } });

/** The messages of these errors, as a client receives them through `wrap`. */
async function received(messages, options = {}) {
  const replies = Object.fromEntries(messages.map((message, index) => [`tool${index}`, failure(message)]));
  const tools = Object.keys(replies).map((name) => ({ name, inputSchema: { type: 'object' } }));
  const session = await wrapScripted({ tools, replies }, options);
  const answers = await Promise.all(tools.map(({ name }) => session.call(name)));
  return answers.map(({ error }) => error.message);
}

test('R1: an error loses its password and token, and keeps its type, host and diagnostics', async () => {
  expect(await received([LEAK])).toEqual([CLEAN]);
});

test('R2: so do a description, a failed result, error data, a log message, stderr and the audit log', async () => {
  const tools = ['result', 'data'].map((name) => ({ name, description: LEAK, inputSchema: { type: 'object' } }));
  const before = [{ method: 'notifications/message', params: { level: 'error', data: LEAK } }];
  const result = { isError: true, content: [{ type: 'text', text: LEAK }] };
  const replies = {
    result: { result, before, stderr: `${LEAK}\n${fake.privateKey}` },
    data: failure('failed', { cause: [LEAK] }),
  };
  const session = await wrapScripted({ tools, replies });
  expect((await session.request('tools/list')).result.tools[0].description).toBe(CLEAN);
  expect(textOf(await session.call('result'))).toBe(CLEAN);
  expect((await session.call('data', { note: `token=${fake.githubToken}` })).error.data).toEqual({ cause: [CLEAN] });
  expect(session.messages.find(({ method }) => method === 'notifications/message').params.data).toBe(CLEAN);
  const everything = JSON.stringify([await session.log(), session.lines, session.stderr]);
  expect(session.stderr).toContain(CLEAN);
  for (const secret of [fake.password, fake.token, fake.githubToken, ...fake.keyLines])
    expect(everything).not.toContain(secret);
});

test('R3, R4: credentials of any scheme, cloud keys, JWTs and private keys are gone', async () => {
  const schemes = ['Bearer ', 'Basic ', 'SharedKey account:', 'Frobnicate '];
  const headers = schemes.flatMap((scheme) =>
    ['', 'Proxy-'].map((proxy) => `${proxy}Authorization: ${scheme}${fake.token}`),
  );
  const secrets = [...headers, `authorization=${fake.token}`, fake.awsKeyId, fake.jwt, fake.privateKey];
  for (const message of await received(secrets.map((secret) => `sent ${secret} and got 401`))) {
    expect(message).toMatch(/^sent (?:[\w-]+(?:: |=)(?:Bearer |Basic |SharedKey )?)?\[REDACTED:\w+\] and got 401$/);
  }
});

test('R5: a huge error is cut after redaction, so that no part of a secret is left at the cut', async () => {
  const paddings = [0, 9, 18, 27].map((length) => '.'.repeat(length));
  for (const message of await received(paddings.map((padding) => padding + ` ${fake.githubToken}`.repeat(5000)))) {
    expect(message.length).toBeLessThanOrEqual(8192);
    expect(message).toContain('cut to 8192 characters');
    expect(message).not.toMatch(new RegExp(`ghp_|${fake.githubToken.slice(-5)}`));
  }
});

test('R6: an error with no secret is unchanged', async () => {
  const message = 'AuthError: invalid token: expired at 12:00 on db-1.prod.internal\n    at check (/srv/token.js:3:9)';
  expect(await received([message])).toEqual([message]);
});

test('R7: a setting also hides internal hosts', async () => {
  const messages = await received(['no route to db-1.prod.internal (10.0.3.7:5432)'], {
    config: { hideInternalHosts: true },
  });
  expect(messages).toEqual(['no route to [REDACTED:HOST] ([REDACTED:HOST]:5432)']);
});
