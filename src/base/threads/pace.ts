import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Awaitable } from '../awaitable.ts';
import { ExactNumber, keysOf } from '../json.ts';

/** How long one piece of work keeps the main thread before others get a turn. */
const SLICE_MS: number = 0.5;
/** What a value costs beside its text, in characters. */
const VALUE_WEIGHT: number = 8;

/** Breaks long work on the main thread into slices, between which every other caller is served. */
export class Pace {
  #since: number = performance.now();

  /** Awaited between two steps. */
  async giveWay(): Promise<void> {
    if (performance.now() - this.#since < SLICE_MS) return;
    await nextTurn();
    this.#since = performance.now();
  }
}

/** About the length of a value's JSON. Counting stops soon after `limit`, so that asking about a huge one is cheap. */
export function weightOf(value: unknown, limit: number): number {
  if (typeof value === 'string') return VALUE_WEIGHT + value.length;
  if (typeof value !== 'object' || value === null) return VALUE_WEIGHT;
  if (value instanceof Uint8Array) return value.length;
  if (value instanceof ExactNumber) return VALUE_WEIGHT + value.digits.length;
  let weight = VALUE_WEIGHT;
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length && weight < limit; at++) weight += weightOf(value[at], limit - weight);
    return weight;
  }
  for (const key of keysOf(value)) {
    if (weight >= limit) break;
    weight += key.length + weightOf(value[key as keyof object], limit - weight);
  }
  return weight;
}

/** The weight from which merely walking through a message, as many stages do, adds up to a wait for others. */
export const LARGE: number = 256 * 1024;

export function isLarge(value: unknown): boolean {
  return weightOf(value, LARGE) >= LARGE;
}

export function byteLengthOf(pieces: readonly Uint8Array[]): number {
  return pieces.reduce((sum, { length }) => sum + length, 0);
}

async function joinAtPace(pieces: readonly Buffer[], whole: Buffer): Promise<Buffer> {
  const pace = new Pace();
  let filled = 0;
  for (const piece of pieces) {
    filled += piece.copy(whole, filled);
    await pace.giveWay();
  }
  return whole;
}

/** `Buffer.concat` that lets others be served. Megabytes of memory that was never used before take long to fill. */
export function joined(pieces: readonly Buffer[]): Awaitable<Buffer> {
  if (pieces.length === 1 && pieces[0]) return pieces[0];
  const length = byteLengthOf(pieces);
  return length < LARGE ? Buffer.concat(pieces, length) : joinAtPace(pieces, Buffer.allocUnsafe(length));
}
