import { expect, test } from 'vitest';
import { fakeSecrets } from '../../test/support/fake-secrets.ts';
import { parseConfigFile } from './config-file.ts';
import { describeLaunch, ENTRY_CHECKS } from './findings.ts';
import { unpinnedPackage } from './packages.ts';
import { resolveServer } from './variables.ts';

const { token, githubToken, databaseUrl, password } = fakeSecrets();
const fileOf = (a, client = 'cursor') =>
  parseConfigFile(
    { client, scope: 'project', path: '/project/.cursor/mcp.json' },
    Buffer.from(JSON.stringify({ mcpServers: { a } })),
  );
const findingsOf = (settings) =>
  ENTRY_CHECKS.flatMap((check) =>
    check.inspect(fileOf(settings).entries[0]).map((each) => ({ id: check.id, ...each })),
  );

test.each([
  ['env.GITHUB', { command: 'x', env: { GITHUB: githubToken } }],
  ['env.DB_PASSWORD', { command: 'x', env: { DB_PASSWORD: password } }],
  ['args[1]', { command: 'x', args: ['--api-key', token] }],
  ['args[0]', { command: 'x', args: [`--api-key=${token}`] }],
  ['args[0]', { command: 'x', args: [databaseUrl] }],
  ['headers.Authorization', { url: 'https://a.example', headers: { Authorization: `Bearer ${token}` } }],
  ['url', { url: `https://a.example/mcp?api_key=${token}` }],
])('a secret in %s is reported and never quoted', (where, settings) => {
  const findings = findingsOf(settings);
  expect(findings).toMatchObject([{ id: 'plain-text-secret', where }]);
  const shown = JSON.stringify(findings) + describeLaunch(fileOf(settings).entries[0].server);
  for (const secret of [token, githubToken, password]) expect(shown).not.toContain(secret);
});

test('references, placeholders, paths and empty lists are no findings', () => {
  const values = ['${TOKEN}', '${env:TOKEN}', '${input:token}', '{env:TOKEN}', '$TOKEN', '%TOKEN%', '<your key>', ''];
  for (const value of values) {
    expect(findingsOf({ command: 'x', args: ['--token', value], env: { API_KEY: value } })).toEqual([]);
    expect(findingsOf({ url: 'https://a.example', headers: { Authorization: `Bearer ${value}` } })).toEqual([]);
  }
  const env = { GOOGLE_APPLICATION_CREDENTIALS: '/home/me/key.json', MAX_TOKENS: '4096', USE_AUTH: 'true' };
  expect(findingsOf({ command: 'x', env, trust: false, autoApprove: [] })).toEqual([]);
});

test('switched-off confirmations are reported', () => {
  const findings = findingsOf({ command: 'x', trust: true, autoApprove: ['write_file'] });
  expect(findings.map(({ where }) => where)).toEqual(['trust', 'autoApprove']);
});

test.each([
  ['npx -y @scope/server ./docs', '@scope/server'],
  ['cmd /c npx.cmd --registry https://r.example server@latest', 'server@latest'],
  ['/usr/bin/pnpm dlx server@^1.2.3', 'server@^1.2.3'],
  ['uvx --python 3.12 server', 'server'],
  ['docker run -i --rm -e TOKEN -v a:b registry.example:5000/server', 'registry.example:5000/server'],
  ['npx -y @scope/server@1.2.3 other', undefined],
  ['npx --package=server@1.2.3 bin', undefined],
  ['npx tsx server.ts', undefined],
  ['npx --no-install server', undefined],
  ['uvx --from server==1.2 bin', undefined],
  ['uvx --from ./checkout bin', undefined],
  ['docker run -i server:1.4.2', undefined],
  ['node server.js', undefined],
])('the unpinned package of "%s" is %s', (line, name) => {
  expect(unpinnedPackage(line.split(' '))?.name).toBe(name);
});

test("variables are filled in as the server's client would", () => {
  const machine = { platform: 'linux', home: '/home/me', project: '/elsewhere', env: { A: 'a' } };
  const resolve = (args, client?) => {
    const file = fileOf({ command: 'x', args }, client);
    return resolveServer(file, file.entries[0], file.entries[0].server, machine);
  };
  const args = ['${A}', '${env:A}', '{env:A}', '${B:-b}', '${userHome}', '${workspaceFolder}', '$A'];
  expect(resolve(args).launch.words).toEqual(['x', 'a', 'a', 'a', 'b', '/home/me', '/project', '$A']);
  expect(resolve(['$A'], 'gemini').launch.words).toEqual(['x', 'a']);
  expect(resolve(['${input:key}'])).toEqual({ missing: '${input:key}' });
});
