import { type ChainKey, digestOf, type Link, sealedPart } from './chain.ts';
import type { Row } from './record.ts';

export interface Problem {
  readonly kind: 'edited' | 'missing' | 'seal' | 'truncated' | 'head' | 'checkpoint' | 'key' | 'damaged';
  /** The first record concerned, where there is one. */
  readonly sequence?: number;
  readonly message: string;
}

export function recordRange(first: number, last: number): string {
  return first === last ? `record ${first}` : `records ${first} to ${last}`;
}

export function isIntact(row: Row, key: ChainKey): boolean {
  if (row.payload === null) return row.erasure === key.erasure(row);
  return row.digest === digestOf(row.sequence, row.time, row.payload);
}

/** Checks rows in order. After a fault it picks up again at the next seal, so one fault does not hide the next. */
export class ChainWalk {
  readonly #key: ChainKey;
  readonly #report: (problem: Problem) => void;
  #link: Link;
  #sequence: number;
  #sealedParts: string = '';
  /** Whether the batch in hand is already known to be at fault, which also explains a wrong seal. */
  #hasFault: boolean = false;

  constructor(key: ChainKey, floor: Link, report: (problem: Problem) => void) {
    this.#key = key;
    this.#link = floor;
    this.#sequence = floor.sequence;
    this.#report = report;
  }

  /** The last record seen. */
  get sequence(): number {
    return this.#sequence;
  }

  #fault(kind: Problem['kind'], sequence: number, message: string): void {
    this.#hasFault = true;
    this.#report({ kind, sequence, message });
  }

  /** Returns the link that this row completes, if its whole batch is sound. */
  take(row: Row): Link | undefined {
    const { sequence, seal } = row;
    const expected = this.#sequence + 1;
    if (sequence < expected) {
      this.#report({ kind: 'edited', sequence, message: `record ${sequence} was put before the start of the log` });
      return undefined;
    }
    if (sequence > expected) this.#fault('missing', expected, `${recordRange(expected, sequence - 1)}: removed`);
    if (!isIntact(row, this.#key)) {
      const what = row.payload === null ? 'emptied without the key' : 'edited, or moved from another place';
      this.#fault('edited', sequence, `record ${sequence}: ${what}`);
    }
    this.#sequence = sequence;
    this.#sealedParts += sealedPart(row);
    if (seal === null) return undefined;
    if (seal !== this.#key.seal(this.#link.seal, this.#sealedParts)) this.#faultSeal('rewritten without the key');
    const isSound = !this.#hasFault;
    this.#link = { sequence, seal };
    this.#sealedParts = '';
    this.#hasFault = false;
    return isSound ? this.#link : undefined;
  }

  #faultSeal(what: string): void {
    const first = this.#link.sequence + 1;
    if (!this.#hasFault) this.#fault('seal', first, `${recordRange(first, this.#sequence)}: ${what}`);
  }

  /** Call after the last row: a batch is stored whole, so the last row has a seal. */
  end(): void {
    if (this.#sealedParts !== '') this.#faultSeal('no seal; added without the key, or the rest was cut off');
  }
}
