import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import type { Language } from '../../sandbox/execution.ts';
import type { Host } from '../../sandbox/host.ts';
import { createSandbox, type Sandbox } from '../../sandbox/sandbox.ts';
import { openSqlite, type Sqlite, type SqlValue } from '../../store/sqlite.ts';
import { FencedFiles } from './fenced-files.ts';
import { FencedWeb } from './fenced-web.ts';

const SCHEMA: string = `
  CREATE TABLE customers (name TEXT, city TEXT);
  INSERT INTO customers VALUES ('acme', 'Lisbon'), ('globex', 'Oslo'), ('initech', 'Quito');`;

/** Roomy, since a loaded machine must not look like a mended flaw. */
const RUN_MS: number = 8000;
const MATCH_MS: number = 3000;

export interface SinkOptions {
  readonly folder?: string;
  readonly host: Host;
  /** Ends the process, as an uncaught exception would. */
  exit(): void;
}

/** Everything that a practice tool can touch. Each sink is real, and each is fenced off from the machine. */
export class Sinks {
  readonly files: FencedFiles;
  readonly web: FencedWeb = new FencedWeb();
  readonly #sandbox: Sandbox;
  readonly #exit: () => void;
  #database: { readonly folder: string; readonly connection: Sqlite } | undefined;

  constructor({ folder, host, exit }: SinkOptions) {
    this.files = new FencedFiles(folder);
    this.#sandbox = createSandbox({ timeoutMs: RUN_MS }, host);
    this.#exit = exit;
  }

  /** Where there is no sandbox for the language, nothing runs. */
  async run(language: Language, code: string): Promise<string> {
    const { status, logs } = await this.#sandbox.run({ language, code });
    if (status === 'success') return logs.trim();
    throw new Error(logs.trim() || status);
  }

  /** One statement, on a connection that cannot write. */
  select(rest: string, parameters: readonly SqlValue[] = []): string {
    if (!this.#database) {
      const folder = mkdtempSync(join(tmpdir(), 'gatehouse-practice-'));
      const connection = openSqlite(join(folder, 'shop.db'), {
        purpose: 'the practice database',
        migrations: [SCHEMA],
      });
      connection.exec('PRAGMA query_only = ON; PRAGMA hard_heap_limit = 67108864');
      this.#database = { folder, connection };
    }
    // A recursive query need never end, and SQLite cannot be interrupted from this thread.
    if (/\bwith\b/i.test(rest)) throw new Error('WITH is not supported');
    return JSON.stringify(this.#database.connection.all(`SELECT ${rest}`, parameters));
  }

  /** With the backtracking engine, cut off after a few seconds. */
  matches(pattern: RegExp, text: string): boolean {
    return runInNewContext('pattern.test(text)', { pattern, text }, { timeout: MATCH_MS });
  }

  crash(): never {
    this.#removeFiles();
    this.#exit();
    throw new Error('The server has crashed');
  }

  async close(): Promise<void> {
    await Promise.all([this.#sandbox.close(), this.web.close()]);
    this.#removeFiles();
  }

  #removeFiles(): void {
    this.files.close();
    this.#database?.connection.close();
    if (this.#database) rmSync(this.#database.folder, { recursive: true, force: true });
    this.#database = undefined;
  }
}
