import { execFile, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { projectRoot } from './command.ts';

const cache = join(projectRoot, '.cache');
const STALE_LOCK_MS = 5 * 60_000;

/** Test files run side by side, and package managers do not like company. */
export async function oneInstallAtATime(install) {
  const lock = join(cache, 'install.lock');
  mkdirSync(cache, { recursive: true });
  while (!mkdirSync(lock, { recursive: true })) {
    const since = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - since > STALE_LOCK_MS) rmSync(lock, { recursive: true, force: true });
    await delay(200);
  }
  try {
    return await install();
  } finally {
    rmSync(lock, { recursive: true, force: true });
  }
}

export function hasProgram(name) {
  return spawnSync(name, ['--version']).error === undefined;
}

/** Installs conda-forge packages under `.cache/NAME`. Returns their `bin` folder, or undefined without micromamba. */
export async function installFromCondaForge(name, packages) {
  const prefix = join(cache, name);
  const complete = join(prefix, '.complete');
  if (existsSync(complete)) return join(prefix, 'bin');
  if (!hasProgram('micromamba')) return undefined;
  return oneInstallAtATime(async () => {
    if (!existsSync(complete)) {
      const options = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '-c', 'conda-forge'];
      await promisify(execFile)('micromamba', [...options, ...packages]);
      writeFileSync(complete, '');
    }
    return join(prefix, 'bin');
  });
}
