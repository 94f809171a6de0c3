import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { temporaryFolder } from './command.ts';

const BYTES = 4 * 1024 * 1024;
const PRIVATELY = ['--map-root-user', '--mount'];

export const canMountPrivately = spawnSync('unshare', [...PRIVATELY, 'true']).status === 0;

/**
 * A small file system that only this test's processes see, until the test ends. `node` is a Node that sees it at
 * `folder`; this process reaches a path in it through `outside`.
 */
export async function smallDisk() {
  const beside = temporaryFolder();
  const folder = join(beside, 'disk');
  mkdirSync(folder);
  const mountAndStay = `mount -t tmpfs -o size=${BYTES},mode=700 small "$0" && echo ready && exec cat`;
  const holder = spawn('unshare', [...PRIVATELY, 'sh', '-c', mountAndStay, folder]);
  onTestFinished(() => void holder.stdin.end());
  expect(String(await Promise.race([once(holder.stdout, 'data'), once(holder.stderr, 'data')]))).toBe('ready\n');

  function entering(name, redirection = '') {
    const enter = `nsenter --target ${holder.pid} --user --mount --preserve-credentials`;
    writeFileSync(join(beside, name), `#!/bin/sh\nexec ${enter} "${process.execPath}" "$@" ${redirection}\n`, {
      mode: 0o755,
    });
    return join(beside, name);
  }
  const outside = (path) => `/proc/${holder.pid}/root${path}`;
  const filler = outside(join(folder, 'filler'));
  return {
    folder,
    outside,
    node: entering('node'),
    nodeWithOutputOnDisk: entering('redirected', `> ${outside(join(folder, 'output'))}`),
    fill: () => expect(() => writeFileSync(filler, Buffer.alloc(BYTES + 1))).toThrow('ENOSPC'),
    free: () => rmSync(filler),
  };
}
