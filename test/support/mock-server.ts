import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { gatehouseScript } from './command.ts';

/** Starts the built `gatehouse mock --http 0 ARGS…` and waits for its URL. The caller stops it. */
export async function startHttpMock(...args) {
  const child = spawn(process.execPath, [gatehouseScript, 'mock', '--http', '0', ...args], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  let stderr = '';
  const url = await new Promise((resolve, reject) => {
    child.stderr.setEncoding('utf8').on('data', (text) => {
      stderr += text;
      const found = /(http:\/\/127\.0\.0\.1:\d+\/mcp)\s/.exec(stderr);
      if (found) resolve(found[1]);
    });
    void exited.then(() => reject(new Error(`The mock exited: ${stderr}`)));
  });
  const stop = async () => {
    child.kill();
    await exited;
  };
  return { url, stop };
}
