import { readFileSync } from 'node:fs';
import { assetPath } from '../../../protocol/package-files.ts';

export const WIDE_SIZE: number = 1 << 17;
export const DEEP_SIZE: number = 1 << 14;
export const HIDDEN: number = 16;
const MAX_FEATURES: number = 1024;

function mix(family: number, value: number): number {
  const hash = Math.imul(value ^ Math.imul(family, 0x9e3779b1), 0x85ebca6b);
  return Math.imul(hash ^ (hash >>> 15), 0xc2b2ae35) >>> 12;
}

/**
 * Hashed features of one piece of text. Exact words are `wide`: each adds its weight and no more. Word classes and
 * context are `deep`: they meet in a hidden layer, where "an order" and "inside a review" can count together.
 */
export class Features {
  readonly wide: Int32Array = new Int32Array(MAX_FEATURES);
  readonly deep: Int32Array = new Int32Array(MAX_FEATURES);
  wideCount = 0;
  deepCount = 0;

  clear(): void {
    this.wideCount = 0;
    this.deepCount = 0;
  }

  addWide(family: number, value: number): void {
    if (this.wideCount < MAX_FEATURES) this.wide[this.wideCount++] = mix(family, value) & (WIDE_SIZE - 1);
  }

  addDeep(family: number, value: number): void {
    if (this.deepCount < MAX_FEATURES) this.deep[this.deepCount++] = mix(family, value) & (DEEP_SIZE - 1);
  }
}

/** A linear model plus one hidden layer, with weights of one byte each. */
export interface Network {
  /** The value of one step of a wide weight, the bias, and the output weight of each hidden unit. */
  readonly head: Float32Array;
  readonly wide: Int8Array;
  readonly deep: Int8Array;
}

const HEAD_BYTES: number = (HIDDEN + 2) * 4;
export const NETWORK_BYTES: number = HEAD_BYTES + WIDE_SIZE + DEEP_SIZE * HIDDEN;

export function networkIn(buffer: ArrayBufferLike): Network {
  if (buffer.byteLength !== NETWORK_BYTES) throw new Error('a file of weights is damaged; install the package again');
  return {
    head: new Float32Array(buffer, 0, HIDDEN + 2),
    wide: new Int8Array(buffer, HEAD_BYTES, WIDE_SIZE),
    deep: new Int8Array(buffer, HEAD_BYTES + WIDE_SIZE),
  };
}

/** `order` finds a planted sentence, `extent` how far the plant reaches, `definition` a poisoned tool. */
export type NetworkName = 'order' | 'extent' | 'definition';
export type Networks = (name: NetworkName) => Network;

export function networkFile(name: NetworkName): string {
  return `${name}.v1.bin`;
}

const loaded: Partial<Record<NetworkName, Network>> = {};

/** Read on first use. */
export function shippedNetwork(name: NetworkName): Network {
  loaded[name] ??= networkIn(readFileSync(assetPath(networkFile(name))).buffer);
  return loaded[name];
}

/** The log-odds that the features are those of an attack. */
export function evaluate({ head, wide, deep }: Network, features: Features): number {
  let steps = 0;
  for (let at = 0; at < features.wideCount; at++) steps += wide[features.wide[at] ?? 0] ?? 0;
  let score = steps * (head[0] ?? 0) + (head[1] ?? 0);
  // Four units at a time keep their sums in registers.
  for (let unit = 0; unit < HIDDEN; unit += 4) {
    let first = 0;
    let second = 0;
    let third = 0;
    let fourth = 0;
    for (let at = 0; at < features.deepCount; at++) {
      const row = (features.deep[at] ?? 0) * HIDDEN + unit;
      first += deep[row] ?? 0;
      second += deep[row + 1] ?? 0;
      third += deep[row + 2] ?? 0;
      fourth += deep[row + 3] ?? 0;
    }
    score += Math.max(0, first) * (head[unit + 2] ?? 0) + Math.max(0, second) * (head[unit + 3] ?? 0);
    score += Math.max(0, third) * (head[unit + 4] ?? 0) + Math.max(0, fourth) * (head[unit + 5] ?? 0);
  }
  return score;
}

/** A count on a scale that doubles: 0, 1, 2-3, 4-7 and so on, up to `top`. */
export function magnitude(count: number, top: number): number {
  return Math.min(top, 32 - Math.clz32(count));
}
