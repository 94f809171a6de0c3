import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Entry } from './record.ts';

/** What one process may leave waiting during one outage, so that the log never fills the disk by itself. */
const CAPACITY_BYTES: number = 512 * 1024 * 1024;
const BLOCK_BYTES: number = 4096;
/** Time, order, writer, number of records; the last part is the format's version. */
const BATCH_NAME: RegExp = /^\d+-\d+-[\da-f]+-(\d+)\.v1$/;

function isEntry(value: unknown): value is Entry {
  return Array.isArray(value) && Number.isSafeInteger(value[0]) && typeof value[1] === 'string';
}

export function recordsIn(batch: string): number {
  return Number(BATCH_NAME.exec(batch)?.[1] ?? 0);
}

/**
 * Batches that wait on disk for the database, one file each. Any process may deliver any of them: the database keeps
 * a batch's name with its records, so a second delivery changes nothing.
 */
export class Spool {
  readonly folder: string;
  readonly #writer: string = randomUUID().replaceAll('-', '');
  #count: number = 0;
  #time: number = 0;
  #bytes: number = 0;

  constructor(folder: string) {
    this.folder = folder;
  }

  /** Throws if the batch could not be kept. */
  put(entries: readonly Entry[]): void {
    if (this.#bytes > CAPACITY_BYTES) throw new Error('too many records are waiting already');
    // Names give the order of delivery, so they must not follow a clock that jumps back.
    this.#time = Math.max(this.#time, entries[0]?.[0] ?? 0);
    const order = [this.#time, this.#count++].map((part) => String(part).padStart(15, '0')).join('-');
    const path = join(this.folder, `${order}-${this.#writer}-${entries.length}.v1`);
    const content = JSON.stringify(entries);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    try {
      writeFileSync(`${path}.draft`, content, { mode: 0o600 });
      renameSync(`${path}.draft`, path);
    } catch (error) {
      rmSync(`${path}.draft`, { force: true });
      throw error;
    }
    this.#bytes += Math.max(content.length, BLOCK_BYTES);
  }

  /** The names of the waiting batches, oldest first. */
  list(): string[] {
    let batches: string[] = [];
    try {
      batches = readdirSync(this.folder).filter((name) => BATCH_NAME.test(name));
    } catch {
      // No folder: nothing has had to wait yet, or nothing could be put there.
    }
    if (batches.length === 0) this.#bytes = 0;
    return batches.sort();
  }

  /** How many records the waiting batches hold. */
  waiting(): number {
    return this.list().reduce((sum, batch) => sum + recordsIn(batch), 0);
  }

  /** No entries if another process has delivered the batch; undefined if it is damaged, and now set aside. */
  read(batch: string): readonly Entry[] | undefined {
    const path = join(this.folder, batch);
    try {
      const entries: unknown = JSON.parse(readFileSync(path, 'utf8'));
      if (Array.isArray(entries) && entries.every(isEntry)) return entries;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
      if (!(error instanceof SyntaxError)) throw error;
    }
    renameSync(path, `${path}.damaged`);
    return undefined;
  }

  remove(batch: string): void {
    rmSync(join(this.folder, batch), { force: true });
  }
}
