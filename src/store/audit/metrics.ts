import { asNumber } from '../../base/json.ts';
import type { AuditStatus } from './event.ts';
import { binOf, Histogram } from './histogram.ts';
import type { Outline } from './outline.ts';
import { isRequest, rulesIn, STATUSES } from './record.ts';

export type StatusCounts = Record<AuditStatus, number>;

/** Percentiles are within 1% of the true value. All are 0 when `count` is. */
export interface Latency {
  readonly count: number;
  readonly mean_ms: number;
  readonly p50_ms: number;
  readonly p95_ms: number;
  readonly p99_ms: number;
}

export interface Summary {
  readonly total: number;
  readonly by_status: Readonly<StatusCounts>;
  readonly latency: Latency;
}

/** Of requests alone. */
export interface AuditMetrics extends Summary {
  readonly version: 1;
  /** Records that outages cost, as far as the log was told afterwards. */
  readonly lost: number;
  readonly by_server: Readonly<Record<string, Summary>>;
  readonly by_rule: Readonly<Record<string, number>>;
  readonly bucket_ms: number;
  /** Oldest first, and only those that hold a record. `time` is a bucket's start. */
  readonly buckets: readonly (Summary & { readonly time: string })[];
}

function rounded(milliseconds: number): number {
  return Math.round(milliseconds * 1000) / 1000;
}

type Change = 1 | -1;

class Counter {
  readonly #byStatus: StatusCounts = { SUCCESS: 0, BLOCKED: 0, SANITIZED: 0, TIMEOUT: 0, ERROR: 0, HELD: 0 };
  readonly #durations: Histogram = new Histogram();
  #total: number = 0;
  #timed: number = 0;
  #sumMs: number = 0;

  static sumOf(counters: Iterable<Counter>): Counter {
    const sum = new Counter();
    for (const counter of counters) {
      sum.#total += counter.#total;
      sum.#timed += counter.#timed;
      sum.#sumMs += counter.#sumMs;
      for (const status of STATUSES) sum.#byStatus[status] += counter.#byStatus[status];
      sum.#durations.addAll(counter.#durations);
    }
    return sum;
  }

  get isEmpty(): boolean {
    return this.#total === 0;
  }

  count({ status, duration_ms: duration }: Outline, bin: number, change: Change): void {
    this.#total += change;
    this.#byStatus[status] += change;
    if (duration === null) return;
    this.#timed += change;
    this.#sumMs += duration * change;
    this.#durations.add(bin, change);
  }

  summary(): Summary {
    const percentile = (share: number): number => rounded(this.#durations.atRank(share * this.#timed));
    const latency = {
      count: this.#timed,
      mean_ms: rounded(this.#sumMs / Math.max(this.#timed, 1)),
      p50_ms: percentile(0.5),
      p95_ms: percentile(0.95),
      p99_ms: percentile(0.99),
    };
    return { total: this.#total, by_status: { ...this.#byStatus }, latency };
  }
}

function counterFor<Key>(counters: Map<Key, Counter>, key: Key): Counter {
  const known = counters.get(key);
  if (known) return known;
  const counter = new Counter();
  counters.set(key, counter);
  return counter;
}

/** Running metrics. A live view keeps one, adds the records that are new and removes those that have grown old. */
export class Tally {
  readonly #bucketMs: number;
  readonly #servers: Map<string, Counter> = new Map();
  readonly #buckets: Map<number, Counter> = new Map();
  readonly #rules: Map<string, number> = new Map();
  #lost: number = 0;

  constructor(bucketMs: number = 3_600_000) {
    this.#bucketMs = bucketMs;
  }

  add(record: Outline): void {
    this.#count(record, 1);
  }

  remove(record: Outline): void {
    this.#count(record, -1);
  }

  #count(record: Outline, change: Change): void {
    if (record.sender === 'gateway') this.#lost += (asNumber(record.detail?.lost) ?? 0) * change;
    if (!isRequest(record)) return;
    const bin = binOf(record.duration_ms ?? 0);
    counterFor(this.#servers, record.server).count(record, bin, change);
    counterFor(this.#buckets, Math.floor(record.time / this.#bucketMs)).count(record, bin, change);
    if (record.rule) for (const rule of rulesIn(record)) this.#rules.set(rule, (this.#rules.get(rule) ?? 0) + change);
  }

  metrics(): AuditMetrics {
    for (const [server, { isEmpty }] of this.#servers) if (isEmpty) this.#servers.delete(server);
    for (const [index, { isEmpty }] of this.#buckets) if (isEmpty) this.#buckets.delete(index);
    return {
      version: 1,
      ...Counter.sumOf(this.#servers.values()).summary(),
      lost: this.#lost,
      by_server: Object.fromEntries([...this.#servers].map(([server, counter]) => [server, counter.summary()])),
      by_rule: Object.fromEntries([...this.#rules].filter(([, hits]) => hits > 0).sort(([, a], [, b]) => b - a)),
      bucket_ms: this.#bucketMs,
      buckets: [...this.#buckets]
        .sort(([a], [b]) => a - b)
        .map(([index, counter]) => ({ time: new Date(index * this.#bucketMs).toISOString(), ...counter.summary() })),
    };
  }
}
