import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { rpc } from './callers.ts';
import { gatehouseScript, officialServer, temporaryFolder } from './command.ts';
import { HANDSHAKE } from './scripted-peer.ts';
import { inTerminal } from './terminal.ts';

/** The programs that the manual names. This `npx` downloads nothing, and fails for a package that it does not know. */
const PROGRAMS = {
  gatehouse: `exec node "${gatehouseScript}" "$@"`,
  'files-server': `exec node "${officialServer('filesystem')}" "$@"`,
  npx: `[ "$1" = -y ] && shift; name=$1; shift
case $name in
  gatehouse) exec gatehouse "$@" ;;
  some-mcp-server) exec gatehouse mock "$@" ;;
  @modelcontextprotocol/server-filesystem) exec files-server "$@" ;;
  @modelcontextprotocol/server-memory) exec node "${officialServer('memory')}" "$@" ;;
esac
echo "add a stand-in for $name to test/support/reader-shell.ts" >&2; exit 127`,
};

const LOOPBACK_URL = /http:\/\/127\.0\.0\.1:\d+/;

/** Opens a conversation, lists the tools, and leaves. */
async function actAsClient(child) {
  const lines = createInterface({ input: child.stdout });
  child.stdin.write(`${rpc('initialize', HANDSHAKE, 1)}\n`);
  for await (const line of lines) {
    const { id, method, result } = JSON.parse(line);
    if (method) continue;
    if (id !== 1 || !result) {
      child.stdin.end();
      return Boolean(result?.tools?.length);
    }
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', method: 'notifications/initialized' })}\n`);
    child.stdin.write(`${rpc('tools/list', {}, 2)}\n`);
  }
  return false;
}

async function stopOnceShown(child, seen, pattern) {
  await new Promise((resolve) => {
    for (const stream of [child.stdout, child.stderr]) stream.on('data', () => pattern.test(seen.output) && resolve());
  });
  return child.kill('SIGINT');
}

/** What a reader does once a command has started. Each says whether the command served its purpose. */
const WAYS = {
  wait: async (child) => Boolean(child.stdin.end()),
  converse: actAsClient,
  listen: (child, seen) => stopOnceShown(child, seen, LOOPBACK_URL),
  follow: (child, seen) => stopOnceShown(child, seen, /\n/),
};

/** A shell as a reader has it, with a home and a project folder of its own and none of our environment. */
export function readerShell(variables) {
  const home = temporaryFolder();
  const [cwd, bin] = [join(home, 'project'), join(home, 'bin')];
  const write = (file, text, mode?) => {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), text, { mode });
  };
  for (const [name, script] of Object.entries(PROGRAMS)) write(`../bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  mkdirSync(cwd, { recursive: true });
  symlinkSync(process.execPath, join(bin, 'node'));
  const state = join(home, 'state');
  const env = { ...variables, HOME: home, GATEHOUSE_HOME: state, PATH: bin + delimiter + process.env.PATH };

  async function run(line, way = 'wait') {
    if (way === 'terminal') return { ...(await inTerminal(['bash', '-c', line], 'y', { cwd, env })), hasServed: true };
    // With exec, the signal that stops a listener goes to the listener.
    const child = spawn('bash', ['-c', way === 'wait' ? line : line.replace(/^(?:\w+=\S+ )*/, '$&exec ')], {
      cwd,
      env,
    });
    onTestFinished(() => void child.kill());
    const seen = { output: '', hasServed: false };
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (text) => {
        seen.output += text;
      });
    }
    child.stdin.on('error', () => {});
    void WAYS[way](child, seen).then((hasServed) => Object.assign(seen, { hasServed }));
    const [status, signal] = await once(child, 'close');
    return { ...seen, status: status ?? signal };
  }
  return { cwd, state, write, run };
}
