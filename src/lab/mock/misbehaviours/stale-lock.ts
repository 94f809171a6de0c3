import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Misbehaviour } from '../misbehaviour.ts';

function ownerOf(file: string): number | undefined {
  try {
    return Number(readFileSync(file, 'utf8')) || undefined;
  } catch {
    return undefined;
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export const staleLock: Misbehaviour = {
  id: 'stale-lock',
  summary: 'Refuse once to start after being killed, over a lock file in the temporary folder',
  create(_amount, host) {
    const file = join(tmpdir(), `gatehouse-mock-${process.ppid}.lock`);
    const owner = ownerOf(file);
    rmSync(file, { force: true });
    if (owner !== undefined && !isRunning(owner)) {
      host.stderr(`fatal: ${file} is locked by process ${owner}`);
      host.exit(1);
      return {};
    }
    writeFileSync(file, `${process.pid}`, { flag: 'wx' });
    return { onClose: () => void (ownerOf(file) === process.pid && rmSync(file, { force: true })) };
  },
};
