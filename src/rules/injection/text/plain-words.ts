import { CLASS_BITS, PAGE_LENGTH, SHORTEST_BLOB } from './page.ts';
import { extendHash, HASH_START, type WordTable } from './vocabulary.ts';

/**
 * The page in hand: its characters, and the tokens and word classes made of them. A string is stored in one of several
 * ways, and V8 asks which for each character that is read; these arrays it compiles into the code.
 */
export const CODES: Uint16Array = new Uint16Array(PAGE_LENGTH + 1);
export const TOKENS: Int32Array = new Int32Array(PAGE_LENGTH + 1);
export const CLASSES: Uint8Array = new Uint8Array(PAGE_LENGTH + 1);
const CODE_BYTES: Buffer = Buffer.from(CODES.buffer);

export const CLASS_MASK: number = (1 << CLASS_BITS) - 1;

/** What the words of a sentence add up to. */
export interface WordTally {
  /** The tokens of the page so far. */
  count: number;
  words: number;
  capitals: number;
  cues: number;
}

export function loadCodes(page: string): void {
  CODE_BYTES.write(page, 'utf16le');
  CODES[page.length] = 0;
}

/** A digit, an apostrophe or a character outside ASCII may carry a word on. */
function surelyEndsWord(code: number): boolean {
  return code < 0x80 && code !== 0x27 && (code - 0x30) >>> 0 > 9;
}

/**
 * Reads short words of ASCII letters for as long as single spaces part them, and until there are `full` tokens. That
 * is most of all text, so this loop calls nothing and knows no other case. Offsets count from the start of the page.
 * Returns the end of the last word that it took, or `from`.
 */
export function readPlainWords(
  from: number,
  to: number,
  full: number,
  vocabulary: WordTable,
  tally: WordTally,
): number {
  let { count } = tally;
  let capitals = 0;
  let entries = 0;
  let end = from;
  for (let start = from; count < full; start = end + 1) {
    let at = start;
    let hash = HASH_START;
    let code = CODES[at] ?? 0;
    const isCapital = ~code >> 5;
    while (((code | 0x20) - 0x61) >>> 0 < 26) {
      hash = extendHash(hash, code | 0x20);
      code = CODES[++at] ?? 0;
    }
    if (at === start || at > to || at - start >= SHORTEST_BLOB || !surelyEndsWord(code)) break;
    const entry = vocabulary.get(hash);
    TOKENS[count] = hash;
    CLASSES[count++] = entry & CLASS_MASK;
    entries |= entry;
    capitals += isCapital & 1;
    end = at;
    if (code !== 0x20) break;
  }
  tally.words += count - tally.count;
  tally.count = count;
  tally.capitals += capitals;
  tally.cues |= entries >>> CLASS_BITS;
  return end;
}
