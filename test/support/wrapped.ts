import { spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { gatehouse, gatehouseScript, projectRoot, temporaryFolder } from './command.ts';

export { MODERN_META } from './scripted-peer.ts';

export const scriptedServerScript = join(projectRoot, 'test/support/scripted-server.mjs');

/** A recording server: its config entry, what it has received, and a way to change its script while it runs. */
export function scriptedServer(setup = {}) {
  const folder = temporaryFolder();
  const env = { RECORD: join(folder, 'received.jsonl'), SETUP: join(folder, 'setup.json') };
  const script = (next) => writeFileSync(env.SETUP, JSON.stringify(next));
  const receivedText = () => (existsSync(env.RECORD) ? readFileSync(env.RECORD, 'utf8') : '');
  script(setup);
  return {
    entry: { command: process.execPath, args: [scriptedServerScript], env },
    script,
    receivedText,
    received: (method?) =>
      receivedText()
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line))
        .filter((message) => method === undefined || message.method === method),
  };
}

export function writeConfig(config, file = join(temporaryFolder(), 'gatehouse.json')) {
  writeFileSync(file, JSON.stringify(config));
  return file;
}

export async function auditRecords(home) {
  const { stdout } = await gatehouse(['log', '--format', 'jsonl'], { home });
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** The built command with a raw JSON-RPC client on its stdio. `onAsk` answers the requests that come back. */
export function startOnStdio(
  args,
  { home = temporaryFolder(), env = {}, cwd, onAsk = () => ({}), node = process.execPath } = {},
) {
  const child = spawn(node, [gatehouseScript, ...args], {
    cwd,
    env: { ...process.env, GATEHOUSE_HOME: home, ...env },
  });
  const exited = new Promise((resolve) => child.on('close', resolve));
  const waiting = new Map();
  let lastId = 0;
  const session = {
    child,
    home,
    exited,
    lines: [],
    messages: [],
    stderr: '',
    sendLine: (line) => child.stdin.write(`${line}\n`),
    send: (message) => session.sendLine(JSON.stringify({ jsonrpc: '2.0', ...message })),
    answerTo: (id) => new Promise((resolve) => waiting.set(id, resolve)),
    request(method, params?, id = ++lastId) {
      session.send({ id, method, params });
      return session.answerTo(id);
    },
    call: (name, args = {}) => session.request('tools/call', { name, arguments: args }),
    async initialize(capabilities = {}, protocolVersion = '2025-11-25') {
      const answer = await session.request('initialize', {
        protocolVersion,
        capabilities,
        clientInfo: { name: 'test', version: '1' },
      });
      session.send({ method: 'notifications/initialized' });
      return answer;
    },
    close() {
      child.stdin.end();
      return exited;
    },
    /** Ends the session and reads its audit log. */
    log: () => session.close().then(() => auditRecords(home)),
  };
  child.stdin.on('error', () => {});
  child.stderr.on('data', (text) => {
    session.stderr += text;
  });
  createInterface({ input: child.stdout }).on('line', async (line) => {
    const message = JSON.parse(line);
    session.lines.push(line);
    session.messages.push(message);
    if (!message.method) waiting.get(message.id)?.(message);
    else if (message.id !== undefined) session.send({ id: message.id, result: await onAsk(message) });
  });
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  return session;
}

/** `gatehouse wrap` in front of a recording server, after the handshake unless `capabilities` is null. */
export async function wrapScripted(
  setup = {},
  { name = 'test', flags = [], config = {}, server = {}, capabilities = {}, ...options } = {},
) {
  const upstream = scriptedServer(setup);
  const file = writeConfig({ ...config, servers: { ...config.servers, [name]: { ...upstream.entry, ...server } } });
  const session = startOnStdio(['wrap', '--config', file, '--name', name, ...flags], options);
  const greeting = capabilities && (await session.initialize(capabilities));
  return Object.assign(session, { upstream, greeting, configFile: file });
}

export function textOf(response) {
  return (response.result ?? response).content[0].text;
}

export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return !existsSync(`/proc/${pid}/stat`) || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
