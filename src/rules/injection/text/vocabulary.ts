import { foldCode } from './fold.ts';

export const HASH_START: number = 0x811c9dc5 | 0;

export function extendHash(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x01000193);
}

export function hashWord(word: string): number {
  let hash = HASH_START;
  for (let at = 0; at < word.length; at++) hash = extendHash(hash, foldCode(word.charCodeAt(at)));
  return hash;
}

/** Whether a slot with this key holds another word. One branch, not two: hit or miss is unpredictable, and this is not. */
export function isAnothers(key: number, hash: number): boolean {
  return (+(key !== hash) & +(key !== 0)) === 1;
}

const SLOT_BITS: number = 13;
const SLOTS: number = 1 << SLOT_BITS;

/** Numbers by word hash. An open-addressed table, so that reading a text makes no string for any word. */
export class WordTable {
  readonly #entries: Int32Array = new Int32Array(SLOTS * 2);

  #find(hash: number): number {
    let at = (hash >>> (32 - SLOT_BITS)) * 2;
    while (isAnothers(this.#entries[at] ?? 0, hash)) at = (at + 2) & (SLOTS * 2 - 1);
    return at;
  }

  /** Zero for a word that is not listed. */
  get(hash: number): number {
    return this.#entries[this.#find(hash) + 1] ?? 0;
  }

  /** Updates the number of each word in a list separated by white space. */
  update(words: string, change: (value: number) => number): void {
    for (const word of words.trim().split(/\s+/)) {
      const hash = hashWord(word);
      const at = this.#find(hash);
      this.#entries[at] = hash;
      this.#entries[at + 1] = change(this.#entries[at + 1] ?? 0);
    }
  }
}
