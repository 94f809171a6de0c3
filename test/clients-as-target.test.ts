import { expect, test } from 'vitest';
import { rpc } from './support/callers.ts';
import { clientHome, clientSettings } from './support/client-home.ts';
import { gatehouse } from './support/command.ts';
import { HANDSHAKE } from './support/scripted-peer.ts';
import { mockEntry } from './support/served.ts';
import { scriptedServer } from './support/wrapped.ts';

test('profile --clients measures the servers of the clients, and starts none unasked', async () => {
  const machine = clientHome({ '.cursor/mcp.json': clientSettings({ mock: mockEntry() }) });
  const [unasked, agreed] = await Promise.all([
    machine.run(['profile', '--clients']),
    machine.run(['profile', '--clients', '--yes', '--samples', '2', '--format', 'json']),
  ]);
  expect(unasked).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('--yes') });
  expect(JSON.parse(agreed.stdout)).toMatchObject({ suite: 'profile', servers: [{ name: 'cursor/mock' }] });
});

test('intercept --clients starts only the server that --name chooses', async () => {
  const [notes, other] = [scriptedServer(), scriptedServer()];
  const settings = clientSettings({ notes: notes.entry, other: other.entry });
  const machine = clientHome({ '.cursor/mcp.json': settings, '.gemini/settings.json': settings });
  const options = { env: machine.env, cwd: machine.path('project'), input: `${rpc('initialize', HANDSHAKE)}\n` };
  const run = (...flags) => gatehouse(['intercept', '--clients', '--log', machine.path('log'), ...flags], options);
  const [unnamed, named] = await Promise.all([run(), run('--name', 'gemini/notes')]);
  expect(unnamed).toMatchObject({ status: 2, stderr: expect.stringContaining('cursor/notes, cursor/other') });
  expect([JSON.parse(named.stdout).result.serverInfo.name, other.receivedText()]).toEqual(['scripted', '']);
  expect(machine.text('log')).toContain('"server":"gemini/notes"');
});
