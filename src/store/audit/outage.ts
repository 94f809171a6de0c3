import { noticeEntry } from './entries.ts';
import type { Entry } from './record.ts';

const REMINDER_MS: number = 30_000;

/** One spell in which the database could not be written: tells the operator at once, and the log afterwards. */
export class Outage {
  readonly cause: string;
  readonly #began: number;
  readonly #warn: (message: string) => void;
  #lost: number = 0;
  #remindedAt: number = Number.NEGATIVE_INFINITY;

  constructor(cause: string, began: number, warn: (message: string) => void) {
    this.cause = cause;
    this.#began = began;
    this.#warn = warn;
    warn(`the audit log cannot be written (${cause}); records will wait on disk if they can`);
  }

  get lost(): number {
    return this.#lost;
  }

  lose(records: number, cause: string): void {
    this.#lost += records;
    if (performance.now() - this.#remindedAt < REMINDER_MS) return;
    this.#remindedAt = performance.now();
    this.#warn(`audit records cannot wait on disk either (${cause}); ${this.#lost} lost so far`);
  }

  /** Takes records off the count once the log has been told of them. */
  accountFor(records: number): void {
    this.#lost -= records;
  }

  notice(time: number): Entry {
    return noticeEntry({
      method: 'audit/outage',
      status: 'ERROR',
      time,
      reason: `the log could not be written (${this.cause}); ${this.#lost} records were lost`,
      detail: { began: new Date(this.#began).toISOString(), lost: this.#lost },
    });
  }
}
