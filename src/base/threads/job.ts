import type { Awaitable } from '../awaitable.ts';
import type { Principal } from '../principal.ts';
import { isLarge, weightOf } from './pace.ts';
import { Pool, type Size } from './pool.ts';
import { SideThread } from './side-thread.ts';
import { BROKEN_OFF, withoutSlowSteps } from './slow-step.ts';

/** Pure work whose cost a peer controls. It gives the same answer on any thread. `side-thread.entry.ts` lists them all. */
export interface Job<Input, Output> {
  readonly name: string;
  /** What a character costs it at worst, beside the scan for injections. */
  readonly cost: number;
  /** Its input refers to some objects many times over, as an act's commands do to one another. */
  readonly sharesParts?: boolean;
  /** Its output is large and repeats no object, so the search for repeats is spared. */
  readonly answersWithTree?: boolean;
  run(input: Input): Awaitable<Output>;
}

/** Whose work it is, and the part of their message that decides how much. */
export interface Load {
  readonly caller: Pick<Principal, 'id' | 'claims' | 'session'>;
  readonly content: unknown;
  /** The time that a job may take on a side thread. */
  readonly seconds?: number;
}

export const DEFAULT_JOB_SECONDS: number = 20;

/**
 * The weight, times its cost, up to which a job stays on the main thread. A side thread takes time to start and memory to
 * keep, which a process with one caller pays only for large work. Among several, a caller whose jobs have been slow is
 * left next to nothing.
 */
const ROOM = { alone: 256 * 1024, shared: 16 * 1024, costly: 1024 } as const;
const COSTLY_MS: number = 100;
/** For this long after a second caller was seen, the main thread counts as wanted by others. */
const COMPANY_MS: number = 60_000;

const pool: Pool = new Pool(() => new SideThread());
let isShared: boolean = false;
let lastAccount: string | undefined;
let companyUntil: number = 0;

/** Says that this process serves callers who must not delay one another. */
export function expectManyCallers(): void {
  isShared = true;
}

/** A caller who authenticated gains nothing by opening sessions. Without authentication, only sessions tell callers apart. */
export function accountOf({ id, claims, session }: Load['caller']): string {
  return claims || session === undefined ? id : `${id} ${session}`;
}

function noteWorkFor(account: string): void {
  if (account === lastAccount) return;
  if (lastAccount !== undefined) companyUntil = performance.now() + COMPANY_MS;
  lastAccount = account;
}

/** A side thread slows a caller down, which is worth it only while there is somebody to spare. */
function hasCompany(): boolean {
  return performance.now() < companyUntil;
}

function runTimed<Input, Output>(job: Job<Input, Output>, input: Input, account: string): Awaitable<Output> {
  const started = performance.now();
  const charge = (): void => pool.charge(account, performance.now() - started);
  const output = job.run(input);
  if (output instanceof Promise) return output.finally(charge);
  charge();
  return output;
}

/** Whether a job is too small to be worth any thought. */
export function staysHere({ cost }: Pick<Job<never, unknown>, 'cost'>, { content }: Pick<Load, 'content'>): boolean {
  const room = (isShared ? ROOM.costly : ROOM.alone) / cost;
  return weightOf(content, room) < room;
}

function sizeOf({ cost }: Pick<Job<never, unknown>, 'cost'>, { content }: Load): Size {
  if (isLarge(content)) return 'large';
  const room = ROOM.shared / cost;
  return weightOf(content, room) < room ? 'brief' : 'medium';
}

/** How to do a job on the main thread, if it may be. */
function workHere<Input, Output>(
  job: Job<Input, Output>,
  input: Input,
  load: Load,
  account: string,
): (() => Awaitable<Output>) | undefined {
  if (staysHere(job, load)) return () => job.run(input);
  if (sizeOf(job, load) !== 'brief' || (hasCompany() && pool.spentBy(account) >= COSTLY_MS)) return undefined;
  return () => runTimed(job, input, account);
}

/**
 * Does a job at once if it is small and quick, and else on a side thread, under limits on time and memory: the promise then rejects
 * with an `Overrun`. What comes back from there is a copy, without functions.
 */
export function perform<Input, Output>(job: Job<Input, Output>, input: Input, load: Load): Awaitable<Output> {
  const account = accountOf(load.caller);
  noteWorkFor(account);
  const here = workHere(job, input, load, account);
  if (here) {
    const output = isShared && hasCompany() ? withoutSlowSteps(here) : here();
    if (output !== BROKEN_OFF) return output;
  }
  const order = { name: job.name, input, sharesParts: !!job.sharesParts, seconds: load.seconds ?? DEFAULT_JOB_SECONDS };
  return pool.run(order, account, sizeOf(job, load)) as Promise<Output>;
}
