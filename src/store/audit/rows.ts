import { setImmediate as nextTurn } from 'node:timers/promises';
import type { SqlReader, Value } from './database.ts';
import type { Row } from './record.ts';

/** No query reads more rows than this, so none holds up a gateway that shares the thread. */
const WINDOW: number = 1000;
/** How often to ask where the next row is. Only retention and tampering leave gaps to skip. */
const WINDOWS_PER_LOOK: number = 16;

export interface RowRange {
  /** Only rows with a greater sequence number. */
  readonly after?: number;
  /** Only rows up to this sequence number. */
  readonly through?: number;
  readonly newestFirst?: boolean;
  /** SQL conditions, each with the value of its one parameter. */
  readonly conditions?: readonly (readonly [sql: string, value: Value])[];
}

/** A `WHERE` clause with the values of its parameters. */
interface RowWindow {
  readonly where: string;
  readonly values: readonly Value[];
}

/** Cuts the rows that were there when the walk began into windows, one for each query. */
export async function* windowsOfRows(
  session: SqlReader,
  range: RowRange,
  rows: number = WINDOW,
): AsyncGenerator<RowWindow> {
  const { after = Number.MIN_SAFE_INTEGER, through = Number.MAX_SAFE_INTEGER, newestFirst, conditions = [] } = range;
  const edge = async (which: 'MIN' | 'MAX', low: number, high: number): Promise<number | undefined> => {
    const sql = `SELECT ${which}(sequence) AS edge FROM audit_records WHERE sequence BETWEEN ? AND ?`;
    return (await session.read<{ edge: number | null }>(sql, [low, high]))[0]?.edge ?? undefined;
  };
  const where = `WHERE sequence BETWEEN ? AND ? ${conditions.map(([sql]) => `AND ${sql}`).join(' ')}`;
  let low = after + 1;
  let high = (await edge('MAX', low, through)) ?? after;
  for (let count = 0; low <= high; count++) {
    const next = newestFirst ? high : low;
    const start = count % WINDOWS_PER_LOOK === 0 ? await edge(newestFirst ? 'MAX' : 'MIN', low, high) : next;
    if (start === undefined) return;
    const from = newestFirst ? Math.max(low, start - rows + 1) : start;
    const to = newestFirst ? start : Math.min(high, start + rows - 1);
    yield { where, values: [from, to, ...conditions.map(([, value]) => value)] };
    if (newestFirst) high = from - 1;
    else low = to + 1;
    await nextTurn();
  }
}

/** The rows of a range, a page at a time. */
export async function* pagesOfRows(session: SqlReader, range: RowRange = {}): AsyncGenerator<readonly Row[]> {
  const select = 'SELECT sequence, time, payload, digest, seal, erasure FROM audit_records';
  for await (const { where, values } of windowsOfRows(session, range))
    yield await session.read<Row>(`${select} ${where} ORDER BY sequence ${range.newestFirst ? 'DESC' : 'ASC'}`, values);
}
