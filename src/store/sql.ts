import { openSqlite, type Sqlite } from './sqlite.ts';

export type SqlParameter = string | number | null;

/** A database that is opened on first use, for stores whose SQL is the same in SQLite and PostgreSQL. */
export interface Sql {
  /** Parameters are written `$1`, `$2`. A statement that writes reports through `RETURNING`. */
  query<Row>(statement: string, parameters?: readonly SqlParameter[]): Promise<Row[]>;
  close(): Promise<void>;
}

export interface Tables {
  readonly purpose: string;
  readonly store: string;
  readonly migrations: readonly string[];
}

/** Short, because SQLite waits for a lock on the thread that carries all traffic. */
const BUSY_TIMEOUT_MS: number = 2000;

export function inSqlite(file: string, tables: Tables): Sql {
  let database: Sqlite | undefined;
  return {
    async query<Row>(statement: string, parameters: readonly SqlParameter[] = []): Promise<Row[]> {
      const open = database ?? openSqlite(file, { ...tables, busyTimeoutMs: BUSY_TIMEOUT_MS });
      database = open;
      const run = (): Row[] => open.all<Row>(statement.replaceAll('$', '?'), parameters);
      return statement.startsWith('SELECT') ? run() : open.transaction(run);
    },
    close: async (): Promise<void> => database?.close(),
  };
}

export async function inPostgres(url: string, tables: Tables): Promise<Sql> {
  const { openPostgres } = await import('./postgres.ts');
  return openPostgres(url, tables);
}

/** Outside text is stored as JSON, since neither database keeps a NUL character. */
export function stored(text: string): string {
  return JSON.stringify(text);
}
