import { setTimeout as delay } from 'node:timers/promises';
import { untestable } from '../not-run.ts';
import { isLocal, type Target } from '../target.ts';

export interface Bounds {
  /** Probes in one run, controls included. Default: 3000. */
  readonly maxProbes?: number;
  /** Probes a second. Default: 100 on this machine, 5 elsewhere. */
  readonly rate?: number;
}

/** Holds probes to a number and a rate. They are sent one at a time. */
export class Allowance {
  readonly maxProbes: number;
  readonly rate: number;
  #used: number = 0;
  #nextAt: number = 0;

  constructor(target: Target, { maxProbes = 3000, rate = isLocal(target) ? 100 : 5 }: Bounds) {
    this.maxProbes = maxProbes;
    this.rate = rate;
  }

  get used(): number {
    return this.#used;
  }

  /** Waits for the next probe's turn. Ends the check as untestable when none is left. */
  async take(): Promise<void> {
    if (this.#used >= this.maxProbes) untestable(`all ${this.maxProbes} probes were used; raise --max-probes`);
    this.#used++;
    const waitMs = this.#nextAt - performance.now();
    if (waitMs > 0) await delay(Math.ceil(waitMs));
    this.#nextAt = performance.now() + 1000 / this.rate;
  }
}
