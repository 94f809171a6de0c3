import { Redactor } from '../rules/secret/redactor.ts';
import { Tally } from '../store/audit/metrics.ts';
import type { AuditReader, AuditRecord } from '../store/audit/reader.ts';
import type { Overview, PeriodName, ServerHealth, ServerStatus } from './api.ts';

interface Period {
  readonly bucketMs: number;
  readonly bucketCount: number;
}

interface LastWord extends Pick<AuditRecord, 'time' | 'method' | 'status' | 'reason'> {
  readonly errorsInARow: number;
}

interface Window {
  readonly since: number;
  readonly tally: Tally;
  readonly lastWords: Map<string, LastWord>;
  after: number;
}

const MINUTE: number = 60_000;
const IDLE_AFTER_MS: number = 15 * MINUTE;
const FAILING_AFTER_ERRORS: number = 5;

export const PERIODS: Readonly<Record<PeriodName, Period>> = {
  hour: { bucketMs: 2 * MINUTE, bucketCount: 30 },
  day: { bucketMs: 30 * MINUTE, bucketCount: 48 },
  week: { bucketMs: 240 * MINUTE, bucketCount: 42 },
};

/** Reviews, handshakes and the log's own notices are written under names in brackets, or by the gateway. */
function concernsServer({ server, method, sender }: AuditRecord): boolean {
  return sender !== 'gateway' && !server.startsWith('(') && !method.startsWith('(');
}

function lastWordAfter({ time, method, status, reason }: AuditRecord, earlier: LastWord | undefined): LastWord {
  return { time, method, status, reason, errorsInARow: status === 'ERROR' ? (earlier?.errorsInARow ?? 0) + 1 : 0 };
}

/** One error is no failure: a healthy server also says "no such file" and "no such method". */
function failureIn({ method, status, reason, errorsInARow }: LastWord): string | undefined {
  if (status === 'TIMEOUT') return 'its last request timed out';
  if (errorsInARow >= FAILING_AFTER_ERRORS) return reason ?? `its last ${errorsInARow} requests failed`;
  if (status !== 'ERROR' || (method !== 'initialize' && method !== 'tools/list')) return undefined;
  return reason ?? `its last ${method} request failed`;
}

/** Running figures for the charts. The log is read through once a bucket; in between, only new records are. */
export class Activity {
  readonly #reader: AuditReader;
  readonly #now: () => number;
  readonly #windows: Map<PeriodName, Window> = new Map();
  /** Two pages that catch up at once would count each record twice. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(reader: AuditReader, now: () => number) {
    this.#reader = reader;
    this.#now = now;
  }

  async overview(period: PeriodName): Promise<Overview> {
    const { tally, since } = await this.#current(period);
    return { metrics: tally.metrics(), since, bucketCount: PERIODS[period].bucketCount };
  }

  /** Those that are configured, and any other that the log has named in the last day. */
  async servers(configured: readonly ServerHealth[]): Promise<ServerStatus[]> {
    const { tally, lastWords } = await this.#current('day');
    const summaries = new Map(Object.entries(tally.metrics().by_server));
    const names = new Set([...configured.map(({ name }) => name), ...lastWords.keys()]);
    return [...names].sort().map((name) => {
      const [health, last] = [configured.find((each) => each.name === name), lastWords.get(name)];
      const ending = health?.failure && new Redactor().redact(health.failure, 'eager').text;
      const failure = ending ?? (last && failureIn(last));
      const isRecent = last !== undefined && this.#now() - Date.parse(last.time) < IDLE_AFTER_MS;
      const state = failure !== undefined ? 'failing' : health?.connections || isRecent ? 'working' : 'idle';
      return { ...health, name, state, failure, lastSeen: last?.time, summary: summaries.get(name) };
    });
  }

  #current(period: PeriodName): Promise<Window> {
    const caughtUp = this.#turn.then(() => this.#catchUp(period));
    this.#turn = caughtUp.catch(() => {});
    return caughtUp;
  }

  async #catchUp(period: PeriodName): Promise<Window> {
    const { bucketMs, bucketCount } = PERIODS[period];
    const since = (Math.floor(this.#now() / bucketMs) - bucketCount + 1) * bucketMs;
    const known = this.#windows.get(period);
    const window =
      known?.since === since ? known : { since, tally: new Tally(bucketMs), lastWords: new Map(), after: 0 };
    this.#windows.set(period, window);
    const newest = await this.#reader.newestSequence();
    for await (const page of this.#reader.pages({ since, after: window.after })) {
      for (const record of page) {
        const { server, sequence } = record;
        window.tally.add(record);
        window.after = sequence;
        if (concernsServer(record)) window.lastWords.set(server, lastWordAfter(record, window.lastWords.get(server)));
      }
      // Under `serve` this shares a thread with the traffic.
      await new Promise(setImmediate);
    }
    window.after = Math.max(window.after, newest);
    return window;
  }
}
