import { setBounded } from '../bounded.ts';
import type { Order, SideThread } from './side-thread.ts';

/** `brief` would have stayed on the main thread but for a slow step, or for its caller's record. */
export type Size = 'brief' | 'medium' | 'large';

/** How many jobs of each size may run at once. A thread costs some 50 MB, and brief jobs seldom wait long for one. */
const MOST_RUNNING: Readonly<Record<Size, number>> = { brief: 2, medium: 2, large: 3 };
/** A thread, with its copy of the detector, is let go after this long without work. */
const IDLE_MS: number = 60_000;
/** A job that is quicker than this is not held against its caller, or a busy one could never leave the side threads. */
const SLOW_MS: number = 2;
const HALF_LIFE_MS: number = 5000;
const MAX_ACCOUNTS: number = 4096;

type Thread = Pick<SideThread, 'run' | 'end' | 'isAlive'>;

interface Task {
  readonly caller: string;
  readonly size: Size;
  /** When it came, put back by what its caller had been spending. The earliest goes first, so none waits for ever. */
  readonly rank: number;
  start(): void;
}

/**
 * Shares a few threads among callers. Each caller has at most one job of each size running, so a queue of them delays
 * only its own caller's, and no number of callers can keep a job waiting behind larger ones.
 */
export class Pool {
  readonly #newThread: () => Thread;
  readonly #idle: Map<Thread, NodeJS.Timeout> = new Map();
  /** It is kept from larger jobs, or the next brief one would wait ten times its own length for a thread to start. */
  #lastForBrief: Thread | undefined;
  readonly #waiting: Set<Task> = new Set();
  readonly #running: Set<Task> = new Set();
  readonly #accounts: Map<string, { readonly ms: number; readonly time: number }> = new Map();

  constructor(newThread: () => Thread) {
    this.#newThread = newThread;
  }

  /** The milliseconds that a caller's jobs have lately taken. They fade within seconds. */
  spentBy(caller: string): number {
    const account = this.#accounts.get(caller);
    return account ? account.ms * 2 ** ((account.time - performance.now()) / HALF_LIFE_MS) : 0;
  }

  charge(caller: string, ms: number): void {
    if (ms <= SLOW_MS) return;
    const account = { ms: this.spentBy(caller) + ms, time: performance.now() };
    setBounded(this.#accounts, caller, account, MAX_ACCOUNTS);
  }

  run(order: Order, caller: string, size: Size): Promise<unknown> {
    return new Promise((resolve) => {
      const rank = performance.now() + this.spentBy(caller);
      const task: Task = { caller, size, rank, start: () => resolve(this.#carryOut(task, order)) };
      this.#waiting.add(task);
      this.#startNext();
    });
  }

  #hasRoomFor({ size, caller }: Task): boolean {
    const alike = [...this.#running].filter((task) => task.size === size);
    return alike.length < MOST_RUNNING[size] && !alike.some((task) => task.caller === caller);
  }

  #startNext(): void {
    let next: Task | undefined;
    for (const task of this.#waiting) if ((!next || task.rank < next.rank) && this.#hasRoomFor(task)) next = task;
    if (!next) return;
    this.#waiting.delete(next);
    this.#running.add(next);
    next.start();
    this.#startNext();
  }

  async #carryOut(task: Task, order: Order): Promise<unknown> {
    const started = performance.now();
    let thread: Thread | undefined;
    try {
      thread = this.#wake(task.size) ?? this.#newThread();
      if (task.size === 'brief') this.#lastForBrief = thread;
      return await thread.run(order);
    } finally {
      if (thread?.isAlive) this.#rest(thread);
      this.charge(task.caller, performance.now() - started);
      this.#running.delete(task);
      this.#startNext();
    }
  }

  /** The one that worked last, whose code is warm, so that the others can be let go. */
  #wake(size: Size): Thread | undefined {
    const idle = [...this.#idle.keys()];
    const kept = size === 'brief' ? idle.find((each) => each === this.#lastForBrief) : undefined;
    const thread = kept ?? idle.findLast((each) => each !== this.#lastForBrief);
    if (!thread) return undefined;
    clearTimeout(this.#idle.get(thread));
    this.#idle.delete(thread);
    return thread.isAlive ? thread : this.#wake(size);
  }

  #rest(thread: Thread): void {
    const letGo = (): void => {
      this.#idle.delete(thread);
      thread.end();
    };
    this.#idle.set(thread, setTimeout(letGo, IDLE_MS).unref());
  }
}
