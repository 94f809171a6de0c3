import { mkdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

const HEARTBEAT_MS: number = 1000;
const ABANDONED_MS: number = 15_000;
const RETRY_MS: number = 25;

function tryToTake(path: string): boolean {
  try {
    mkdirSync(path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

function release(path: string): void {
  rmSync(path, { recursive: true, force: true });
}

function isAbandoned(path: string): boolean {
  const lock = statSync(path, { throwIfNoEntry: false });
  return lock !== undefined && Date.now() - lock.mtimeMs > ABANDONED_MS;
}

/** Under a second lock: of two who both saw the dead one, the slower would else remove the faster's new one. */
function breakIfAbandoned(path: string): void {
  const breaking = `${path}.break`;
  if (isAbandoned(breaking)) release(breaking);
  if (!isAbandoned(path) || !tryToTake(breaking)) return;
  if (isAbandoned(path)) release(path);
  release(breaking);
}

function touch(path: string): void {
  try {
    utimesSync(path, new Date(), new Date());
  } catch {
    // Taken from us while the machine slept; the work under way cannot be called back.
  }
}

/** Runs `work` while no other process does. A holder that dies stops its heartbeat, and loses the lock. */
export async function withFileLock<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  while (!tryToTake(path)) {
    breakIfAbandoned(path);
    await delay(RETRY_MS);
  }
  const heartbeat = setInterval(touch, HEARTBEAT_MS, path).unref();
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    release(path);
  }
}
