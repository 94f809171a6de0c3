import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Database from 'libsql';
import { Activity } from '../src/dashboard/activity.ts';
import { Redactor } from '../src/rules/secret/redactor.ts';
import type { AuditEvent } from '../src/store/audit/event.ts';
import { openAuditLog } from '../src/store/audit/open.ts';
import { AuditReader } from '../src/store/audit/reader.ts';
import { inTurns, millisecondsFor, printRatio } from './support/measure.ts';

const RECORDS: number = 1_000_000;
const BATCH: number = 500;

/** Fifty people's calls to seven servers, of which one in a hundred is refused. */
function call(index: number, since: number): AuditEvent {
  return {
    id: randomUUID(),
    time: since + index * 3,
    requestId: index,
    durationMs: Math.round(Math.random() * 500) / 100,
    ...(index % 100 === 0 ? { status: 'BLOCKED', rule: 'reverse-shell' } : { status: 'SUCCESS' }),
    server: `server${index % 7}`,
    method: 'tools/call',
    tool: 'read_text_file',
    sender: 'client',
    principal: `user${index % 50}`,
    from: { address: `10.0.0.${index % 50}`, session: 'abcdef0123456789' },
    arguments: { path: `/home/dev/project/src/module-${index}.ts`, head: 20 },
  };
}

async function fill(home: string): Promise<void> {
  const log = await openAuditLog({ home, redactor: new Redactor(), warn: console.error });
  const since = Date.now() - 3600_000;
  for (let index = 0; index < RECORDS; index++) {
    log.record(call(index, since));
    if (index % BATCH === 0) await log.flush();
  }
  await log.close();
}

async function firstOverview(home: string): Promise<void> {
  const reader = new AuditReader({ home });
  const { metrics } = await new Activity(reader, Date.now).overview('day').finally(() => reader.close());
  if (metrics.total !== RECORDS) throw new Error(`the overview counts ${metrics.total} records`);
}

async function bareScan(home: string): Promise<void> {
  const database = new Database(join(home, 'audit.db'));
  database.prepare('SELECT sum(length(payload)) FROM audit_records').get();
  database.close();
}

/** The dashboard's first overview of a large log, against SQLite merely going through the same records. */
export async function run(): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), 'gatehouse-bench-'));
  try {
    await fill(home);
    const figures = await inTurns(3, [firstOverview, bareScan], (read) => millisecondsFor(() => read(home)));
    printRatio('first overview of a million records, against a bare scan', 'ms', figures);
  } finally {
    rmSync(home, { recursive: true });
  }
}
