import type { SqlReader } from './database.ts';
import { type AuditRecord, recordOf } from './record.ts';
import { type RowRange, windowsOfRows } from './rows.ts';
import { markOf } from './starts.ts';

/** What counting needs of a record. */
export interface Outline
  extends Pick<
    AuditRecord,
    'sequence' | 'server' | 'method' | 'sender' | 'status' | 'duration_ms' | 'rule' | 'reason' | 'detail'
  > {
  /** Milliseconds since the epoch. */
  readonly time: number;
}

/** In the layout of `uneventful`. A spread would give each a hidden class of its own, and slow the reading of them all. */
export function outlineOf(record: AuditRecord): Outline {
  const { sequence, time, server, method, sender, status, duration_ms, rule, reason, detail } = record;
  return { sequence, time: Date.parse(time), server, method, sender, status, duration_ms, rule, reason, detail };
}

function uneventful(sequence: number, time: number, names: readonly string[], duration_ms: number | null): Outline {
  const { 0: server = '', 1: method = '' } = names;
  return {
    sequence,
    time,
    server,
    method,
    sender: 'client',
    status: 'SUCCESS',
    duration_ms,
    rule: null,
    reason: null,
    detail: null,
  };
}

/** The columns of a page, each joined into one string: the drivers spend most of their time on making rows. */
type Columns = Readonly<Record<'sequences' | 'times' | 'payloads', string | null>>;

const SELECT_COLUMNS: string = `SELECT string_agg(CAST(sequence AS TEXT), ',') AS sequences,
  string_agg(CAST(time AS TEXT), ',') AS times, string_agg(payload, ?) AS payloads FROM audit_records`;

/** Their text stays below the size from which V8 takes fresh memory from the system for each string. */
const ROWS_IN_PAGE: number = 250;

const SALT_AND_ID_LENGTH: number = '{"salt":"","id":"'.length + 20 + 36;
const MAX_NAMES: number = 256;
const BETWEEN_NAMES: string = '","method":"';

/**
 * Most records are of a request that succeeded with no rule involved. Those are read straight from the layout that
 * `entries.ts` writes, several times faster than by parsing them. Any other payload, or one with an escape, is parsed.
 */
const UNEVENTFUL: RegExp = new RegExp(
  [
    String.raw`"(?:,"mark":"end")?,"server":"([^"\\]*${BETWEEN_NAMES}[^"\\]*)"(?:,"tool":"[^"\\]*")?`,
    String.raw`,"status":"SUCCESS"(?:,"request_id":(?:\d+|"[^"\\]*"))?,"principal":"[^"\\]*"`,
    String.raw`(?:,"from":\{(?:"\w+":"[^"\\]*",?)*\})?,"sender":"client"`,
    String.raw`(?:,"duration_ms":([\d.]+))?(?:,"arguments":|\})`,
  ].join(''),
  'y',
);

function outlinesIn({ sequences, times, payloads }: Columns, names: Map<string, string[]>): Outline[] {
  const [allSequences = [], allTimes = []] = [sequences, times].map((list): number[] => JSON.parse(`[${list ?? ''}]`));
  const text = payloads ?? '';
  const outlines: Outline[] = [];
  for (let index = 0, start = 0; index < allSequences.length; index++) {
    const sequence = allSequences[index] ?? 0;
    const time = allTimes[index] ?? 0;
    const next = text.indexOf('\n', start) + 1 || text.length;
    UNEVENTFUL.lastIndex = start + SALT_AND_ID_LENGTH;
    const { 1: both, 2: duration } = UNEVENTFUL.exec(text) ?? [];
    if (both === undefined || UNEVENTFUL.lastIndex > next) {
      const payload = text.slice(start, next);
      const record = markOf(payload)?.mark === 'start' ? undefined : recordOf({ sequence, time, payload });
      if (record) outlines.push(outlineOf(record));
    } else {
      const split = names.get(both) ?? names.set(both, both.split(BETWEEN_NAMES)).get(both) ?? [];
      outlines.push(uneventful(sequence, time, split, duration === undefined ? null : Number(duration)));
    }
    start = next;
  }
  return outlines;
}

/** The records of a range, a page at a time, in the order of the chain. */
export async function* pagesOfOutlines(session: SqlReader, range: RowRange): AsyncGenerator<readonly Outline[]> {
  // Records share the strings of their names, which then compare and hash at no cost.
  const names = new Map<string, string[]>();
  for await (const { where, values } of windowsOfRows(session, range, ROWS_IN_PAGE)) {
    const [columns] = await session.read<Columns>(`${SELECT_COLUMNS} ${where} AND payload IS NOT NULL`, [
      '\n',
      ...values,
    ]);
    if (names.size > MAX_NAMES) names.clear();
    if (columns) yield outlinesIn(columns, names).sort((a, b) => a.sequence - b.sequence);
  }
}
