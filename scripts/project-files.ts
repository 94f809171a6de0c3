import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

function listed(...options: readonly string[]): string[] {
  const cwd = fileURLToPath(new URL('..', import.meta.url));
  return execFileSync('git', ['ls-files', '-z', ...options], { cwd, encoding: 'utf8' })
    .split('\0')
    .slice(0, -1);
}

/** The project's files as they stand in this checkout, committed or not, less those that git ignores. */
export function projectFiles(): readonly string[] {
  const deleted = listed('--deleted');
  const present = listed('--cached', '--others', '--exclude-standard', '--deduplicate');
  return present.filter((file) => !deleted.includes(file));
}
