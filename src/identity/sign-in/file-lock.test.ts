import { existsSync, mkdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../test/support/command.ts';
import { withFileLock } from './file-lock.ts';

test('a lock left by a dead process is taken over by one waiter at a time, and a failure releases it', async () => {
  const path = join(temporaryFolder(), 'lock');
  mkdirSync(path);
  utimesSync(path, 0, 0);
  let inside = 0;
  const work = async () => {
    const company = inside++;
    await delay(5);
    inside--;
    return company;
  };
  expect(await Promise.all([1, 2, 3].map(() => withFileLock(path, work)))).toEqual([0, 0, 0]);
  await expect(withFileLock(path, () => Promise.reject(new Error('failed')))).rejects.toThrow('failed');
  expect(existsSync(path)).toBe(false);
});
