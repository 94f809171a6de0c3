import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type ChainKey, type Link, ORIGIN } from './chain.ts';

/** Of several processes that start together one wins, and none sees the file half written. */
function createOnce(path: string, content: string): void {
  if (existsSync(path)) return;
  const draft = `${path}.${randomUUID()}`;
  try {
    writeFileSync(draft, content, { mode: 0o600, flush: true });
    linkSync(draft, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The key in the file at `path`, which is made if need be. */
export function keyFromFile(path: string): string {
  if (!existsSync(path)) createOnce(path, `${randomBytes(32).toString('hex')}\n`);
  return readFileSync(path, 'utf8').trim();
}

/** Every head has this length and overwrites the last in place, which needs no free space on the disk. */
const HEAD_LENGTH: number = 192;

/** The newest link, signed and kept outside the database: a chain that is cut short is otherwise still a good chain. */
export class HeadFile {
  readonly path: string;
  readonly #key: ChainKey;

  constructor(path: string, key: ChainKey) {
    this.path = path;
    this.#key = key;
  }

  #content(link: Link): string {
    return `${JSON.stringify(this.#key.sign('head', link)).padEnd(HEAD_LENGTH - 1)}\n`;
  }

  create(): void {
    createOnce(this.path, this.#content(ORIGIN));
  }

  /** Undefined if the file is missing or is not the key's work. */
  read(): Link | undefined {
    // A read can overlap another process's write, so one bad reading proves nothing.
    const once = (): Link | undefined => this.#key.open('head', readFileSync(this.path, 'utf8'));
    try {
      return once() ?? once() ?? once();
    } catch {
      return undefined;
    }
  }

  /** Never moves back, and never replaces a missing or forged head, which is evidence. */
  advance(link: Link): void {
    const content = this.#content(link);
    const current = this.read();
    if (!current || current.sequence >= link.sequence) return;
    try {
      writeFileSync(this.path, content, { flag: 'r+' });
    } catch {
      // The records are committed, so this must not pass for a failure to store them. The next batch tries again.
    }
  }
}
