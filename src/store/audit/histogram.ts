/** Each bin reaches 1% further than the last. */
const BIN_RATIO: number = Math.log(1.01);
/** Bins on either side of 1 ms: from under a microsecond to over a year. */
const BINS = { below: 1024, above: 2560 } as const;
const BLOCK: number = 64;

export function binOf(milliseconds: number): number {
  const bin = Math.round(Math.log(Math.max(milliseconds, 1e-4)) / BIN_RATIO);
  return (BINS.below + Math.min(bin, BINS.above)) | 0;
}

/** Counts of durations, in memory that does not grow with the log. */
export class Histogram {
  /** A block of bins is made when the first duration falls into it. */
  readonly #blocks: (Int32Array | undefined)[] = [];

  add(bin: number, count: number): void {
    const [index, at] = [Math.floor(bin / BLOCK), bin % BLOCK];
    const block = this.#blocks[index] ?? new Int32Array(BLOCK);
    this.#blocks[index] = block;
    block[at] = (block[at] ?? 0) + count;
  }

  addAll(other: Histogram): void {
    for (const [bin, count] of other.#filled()) this.add(bin, count);
  }

  /** The duration that has this place in the order from the shortest, or 0 if there is none. */
  atRank(rank: number): number {
    let seen = 0;
    for (const [bin, count] of this.#filled()) {
      seen += count;
      if (seen >= rank) return Math.exp((bin - BINS.below) * BIN_RATIO);
    }
    return 0;
  }

  *#filled(): Generator<readonly [bin: number, count: number]> {
    for (const [index, block] of this.#blocks.entries())
      for (const [at, count] of block?.entries() ?? []) if (count > 0) yield [index * BLOCK + at, count];
  }
}
