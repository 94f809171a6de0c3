import { openPostgres, type PostgresQuery, postgresAddress } from '../postgres.ts';
import { type AuditDatabase, auditMigrations, type Transaction } from './database.ts';

function numbered(sql: string): string {
  let count = 0;
  return sql.replaceAll('?', () => `$${++count}`);
}

function transactionOver(query: PostgresQuery): Transaction {
  return {
    read: (sql, parameters) => query(numbered(sql), parameters),
    write: async (sql, parameters) => void (await query(numbered(sql), parameters)),
  };
}

/** The log on a server that several gateways share. Nothing is dialled until the first query. */
export async function postgresAuditDatabase(url: string): Promise<AuditDatabase> {
  const postgres = await openPostgres(url, {
    purpose: 'the audit log',
    store: 'audit',
    migrations: auditMigrations('BIGINT'),
  });
  return {
    address: postgresAddress(url),
    isRemote: true,
    read: (sql, parameters) => postgres.query(numbered(sql), parameters),
    transaction: (work) => postgres.transaction((query) => work(transactionOver(query))),
    // Old row versions and the server's write-ahead log are its administrator's to clear.
    scrub: async () => false,
    close: () => postgres.close(),
  };
}
