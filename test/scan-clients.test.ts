import { expect, test } from 'vitest';
import { clientHome, clientSettings } from './support/client-home.ts';
import { fakeSecrets } from './support/fake-secrets.ts';
import { mockEntry } from './support/served.ts';
import { gatehouseInTerminal } from './support/terminal.ts';
import { scriptedServer } from './support/wrapped.ts';

const { githubToken } = fakeSecrets();

test('without a terminal no server is started, and the settings are still examined', async () => {
  const recorder = scriptedServer();
  const machine = clientHome({
    '.gemini/settings.json': clientSettings({
      notes: { ...recorder.entry, trust: true },
      github: { command: '/absent/npx', args: ['-y', 'server'], env: { GITHUB_TOKEN: githubToken } },
    }),
  });
  const { status, stdout } = await machine.run(['scan', '--clients', '--format', 'json', '--fail-on', 'warning']);
  const { findings, checks } = JSON.parse(stdout);
  expect(findings.map(({ server, id }) => `${server} ${id}`).sort()).toEqual([
    'gemini/github plain-text-secret',
    'gemini/github unpinned-package',
    'gemini/notes confirmations-off',
  ]);
  expect(checks.filter((check) => check.status === 'untestable')).toHaveLength(2);
  expect([status, recorder.receivedText(), stdout.includes(githubToken)]).toEqual([1, '', false]);
});

test.each(['y', 'n'])('at a terminal, the answer "%s" decides whether a server is started', async (answer) => {
  const recorder = scriptedServer();
  const machine = clientHome({ 'project/.mcp.json': clientSettings({ notes: recorder.entry }) });
  const options = { home: machine.path('state'), env: machine.env, cwd: machine.path('project'), answer };
  const { output } = await gatehouseInTerminal(['scan', '--clients', '--only', 'integration'], options);
  expect(output).toContain(recorder.entry.args[0]);
  expect(recorder.received().length > 0).toBe(answer === 'y');
});

test('a server that two clients share is examined once, and without its wrapper', async () => {
  const settings = clientSettings({ mock: mockEntry('--injected-description') });
  const machine = clientHome({ '.cursor/mcp.json': settings, '.gemini/settings.json': settings });
  await machine.run(['install', '--yes']);
  const { status, stdout } = await machine.run([
    'scan',
    '--clients',
    '--yes',
    '--only',
    'security',
    '--format',
    'json',
  ]);
  const { findings, checks } = JSON.parse(stdout);
  expect([status, ...new Set(findings.map(({ server }) => server))]).toEqual([1, 'cursor/mock']);
  expect(checks).toContainEqual(expect.objectContaining({ reason: 'it is the same server as cursor/mock' }));
});

test('a file that cannot be read keeps the scan from passing as complete', async () => {
  const { status, stderr } = await clientHome({ '.cursor/mcp.json': '{' }).run(['scan', '--clients']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('line 1')]);
});
