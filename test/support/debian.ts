import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { hasProgram, oneInstallAtATime } from './conda-forge.ts';

/** Whether `program` can be run, after installing its Debian packages if we are root and it was missing. */
export async function installFromDebian(program, packages) {
  if (hasProgram(program)) return true;
  if (process.getuid?.() !== 0 || !hasProgram('apt-get')) return false;
  const apt = (...args) =>
    promisify(execFile)('apt-get', ['-qq', ...args], { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });
  await oneInstallAtATime(async () => {
    if (hasProgram(program)) return;
    await apt('update');
    await apt('install', '--yes', '--no-install-recommends', ...packages);
  });
  return hasProgram(program);
}
