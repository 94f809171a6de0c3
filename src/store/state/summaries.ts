import { type Awaitable, andThen } from '../../base/awaitable.ts';
import { setBounded } from '../../base/bounded.ts';
import { Pace } from '../../base/threads/pace.ts';
import type { StateStore } from './state-store.ts';

/** One kind of history: how its entries add up to a state of bounded size. */
export interface SummaryKind<State, Entry> {
  /** With the version of its format, such as `steps.1`. */
  readonly name: string;
  fold(state: State | undefined, entries: readonly Entry[], now: number): State;
  /** How long a state matters after its last entry, in milliseconds. */
  readonly lifetime: number;
  /** Once this many entries wait under one key, `thin` cuts them down. */
  readonly backlog: number;
  thin(entries: readonly Entry[], now: number): readonly Entry[];
  /** For a state from a clock that was ahead: the same state as if made by now. Undefined if it needs no change. */
  setBack?(state: State, now: number): State | undefined;
  /** Whether to keep a copy of each state in memory for `peek`. */
  readonly peekable?: boolean;
}

/** Where summaries keep their states, and who writes them out. */
export interface SummaryStore {
  readonly states: StateStore;
  /** By kind. They are kept here so that the summaries of a reloaded configuration go on where the last left off. */
  readonly memories: Map<string, Memory<unknown, unknown>>;
  /** Arranges for `flush` to run soon, off the path of the message in hand, and again for as long as it fails. */
  writeBehind(flush: () => Promise<void>): void;
  /** Where an outage may be ridden out: a state as it was last seen. Throws `cause` once that is over. */
  lastKnown?(key: string, now: number, cause: unknown): string | undefined;
}

interface Waiting<State, Entry> {
  entries: Entry[];
  now: number;
  /** Of the summaries that added last, since a newer configuration may keep what an older one would drop. */
  kind: SummaryKind<State, Entry>;
}

/** What this process knows of one kind, by key. */
export interface Memory<State, Entry> {
  readonly waiting: Map<string, Waiting<State, Entry>>;
  readonly written: Map<string, State>;
}

/** Bounds both the states that are remembered and the keys that wait through an outage. */
export const MAX_KEYS: number = 4096;

/** Makes keys from two parts that may hold any character. The next message usually needs the last key again. */
export function keyMaker(): (first: string, second: string) => string {
  let last: readonly [first: string, second: string, key: string] | undefined;
  return (first: string, second: string): string => {
    if (last?.[0] !== first || last[1] !== second) last = [first, second, JSON.stringify([first, second])];
    return last[2];
  };
}

/** Takes entries in memory, at next to no cost, and folds them into the shared store behind the traffic. */
export class Summaries<State, Entry> {
  readonly #kind: SummaryKind<State, Entry>;
  readonly #store: SummaryStore;
  readonly #waiting: Memory<State, Entry>['waiting'];
  readonly #written: Memory<State, Entry>['written'];

  constructor(kind: SummaryKind<State, Entry>, store: SummaryStore) {
    this.#kind = kind;
    this.#store = store;
    const memory = store.memories.get(kind.name) ?? { waiting: new Map(), written: new Map() };
    store.memories.set(kind.name, memory);
    ({ waiting: this.#waiting, written: this.#written } = memory as Memory<State, Entry>);
  }

  add(key: string, entry: Entry, now: number): void {
    const waiting = this.#waiting.get(key);
    if (!waiting) {
      this.#enqueue(key, { entries: [entry], now, kind: this.#kind });
      return;
    }
    waiting.now = now;
    waiting.kind = this.#kind;
    if (waiting.entries.push(entry) >= this.#kind.backlog) waiting.entries = [...this.#kind.thin(waiting.entries, now)];
  }

  /** Stores what waits under the key before going on. If the store is down the entries keep waiting. */
  async commit(key: string): Promise<void> {
    try {
      await this.#write(key);
    } catch {
      // The retry reports the outage, and until it succeeds `read` refuses to answer without these entries.
    }
  }

  /** The state with every entry made so far, here or elsewhere. Fails when the store does, unless `recall` can answer. */
  read(key: string, now: number): Awaitable<State | undefined> {
    if (!this.#store.lastKnown) return this.#stored(key, now);
    return Promise.resolve(this.#stored(key, now)).catch((cause: unknown) => this.recall(key, now, cause));
  }

  /** After the store has failed with `cause`: the state as last seen, with the entries that wait. */
  recall(key: string, now: number, cause: unknown): State | undefined {
    if (!this.#store.lastKnown) throw cause;
    const known = this.#parse(this.#store.lastKnown(this.#storeKey(key), now, cause));
    const waiting = this.#waiting.get(key);
    return waiting ? waiting.kind.fold(known, waiting.entries, now) : known;
  }

  /** The state as this process last wrote it: free, and a moment behind. */
  peek(key: string): State | undefined {
    return this.#written.get(key);
  }

  async keys(now: number): Promise<string[]> {
    const prefix = this.#storeKey('');
    const stored = await this.#store.states.keys(prefix, now);
    return [...new Set([...stored.map((key) => key.slice(prefix.length)), ...this.#waiting.keys()])];
  }

  /** Changes the state in place, with every entry that this process has made so far in it. */
  async revise(key: string, now: number, change: (state: State) => State): Promise<void> {
    await this.#write(key);
    await this.#store.states.update(this.#storeKey(key), now, (text) => {
      const state = this.#parse(text);
      return state && { text: JSON.stringify(change(state)), expires: now + this.#kind.lifetime };
    });
  }

  async remove(key: string): Promise<void> {
    this.#waiting.delete(key);
    this.#written.delete(key);
    await this.#store.states.remove(this.#storeKey(key));
  }

  readonly #flush = async (): Promise<void> => {
    const failures: unknown[] = [];
    const writes: Promise<unknown>[] = [];
    const pace = new Pace();
    for (const key of [...this.#waiting.keys()]) {
      writes.push((async () => this.#write(key))().catch((error: unknown) => failures.push(error)));
      await pace.giveWay();
    }
    await Promise.all(writes);
    if (failures.length > 0) throw failures[0];
  };

  #stored(key: string, now: number): Awaitable<State | undefined> {
    return andThen(this.#latest(key, now), (state) => {
      const corrected = state === undefined ? undefined : this.#kind.setBack?.(state, now);
      if (corrected === undefined) return state;
      // Stored, or it would be set back anew at each reading and never grow old.
      return this.revise(key, now, (stored) => this.#kind.setBack?.(stored, now) ?? stored).then(() => corrected);
    });
  }

  #latest(key: string, now: number): Awaitable<State | undefined> {
    if (this.#waiting.has(key)) return this.#write(key);
    return andThen(this.#store.states.read(this.#storeKey(key), now), (text) =>
      this.#waiting.has(key) ? this.#write(key) : this.#parse(text),
    );
  }

  #enqueue(key: string, waiting: Waiting<State, Entry>): void {
    setBounded(this.#waiting, key, waiting, MAX_KEYS);
    this.#store.writeBehind(this.#flush);
  }

  #write(key: string): Awaitable<State | undefined> {
    const taken = this.#waiting.get(key);
    if (!taken) return undefined;
    this.#waiting.delete(key);
    const { entries, now, kind } = taken;
    let state: State | undefined;
    const done = (): State | undefined => {
      if (state !== undefined && this.#kind.peekable) setBounded(this.#written, key, state, MAX_KEYS);
      return state;
    };
    const putBack = (error: unknown): never => {
      const later = this.#waiting.get(key);
      this.#enqueue(key, later ? { ...later, entries: [...entries, ...later.entries] } : taken);
      throw error;
    };
    try {
      const outcome = this.#store.states.update(this.#storeKey(key), now, (text) => {
        state = kind.fold(this.#parse(text), entries, now);
        return { text: JSON.stringify(state), expires: now + kind.lifetime };
      });
      return outcome instanceof Promise ? outcome.then(done, putBack) : done();
    } catch (error) {
      return putBack(error);
    }
  }

  #parse(text: string | undefined): State | undefined {
    return text === undefined ? undefined : (JSON.parse(text) as State);
  }

  #storeKey(key: string): string {
    return `${this.#kind.name}:${key}`;
  }
}
