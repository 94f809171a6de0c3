import { readFileSync } from 'node:fs';
import { compatibilityForm } from '../../../base/decoders.ts';
import { assetPath } from '../../../base/package-files.ts';
import { SHAPE } from '../text/page.ts';
import { extendHash, HASH_START } from '../text/vocabulary.ts';

/** Words and parts of words in some fifty languages, each with the vector that the encoder was pretrained with. */
interface Pieces {
  /** Open addressing. A slot holds a row in its low bits, and the low bits of the piece's hash above them. */
  readonly slots: Int32Array;
  /** For each group of four numbers in a vector, the 256 values that the group can have. */
  readonly samples: Float32Array;
  /** For each row, which sample stands for each of its groups. */
  readonly codes: Uint8Array;
}

export const PIECES_FILE: string = 'pieces.v2.bin';
export const PIECE_WIDTH: number = 384;

const GROUP_WIDTH: number = 4;
const GROUPS: number = PIECE_WIDTH / GROUP_WIDTH;
const SAMPLES: number = 256;
const ROWS: number = 100_000;
const ROW_BITS: number = 17;
const SLOT_BITS: number = 18;
const SLOTS: number = 1 << SLOT_BITS;
const CODES_START: number = (SLOTS + SAMPLES * PIECE_WIDTH) * 4;
const UNKNOWN: number = 0;
const SPACE: number = 0x20;
const LONGEST_PIECE: number = 16;
/** Scripts without spaces have short pieces, and every length that is tried costs a look-up. */
const LONGEST_UNSPACED: number = 5;

/** The network should learn that a sentence holds an address, and not which addresses its examples used. */
const ADDRESS: RegExp = /(?:https?:\/\/|www\.)[!#-&*-;=?-_a-~]{0,400}[\w/]|(?<![\w.+-])[\w.+-]{1,64}@[\w.-]{0,80}\w/g;
const NUMBER: RegExp = /\b[a-z]{0,4}\d[\da-z]{7,80}|\d[\d,.:-]{0,40}\d|\d/g;
const MARKUP: RegExp = /[\p{Cc}*\\]+/gu;
/** Arabic vowel signs, which writers add or leave out as they please. */
const OPTIONAL_MARKS: RegExp = /[\u064b-\u0652]/g;

let shipped: Pieces | undefined;

/** Read on first use, which for most results never comes. */
function shippedPieces(): Pieces {
  if (shipped) return shipped;
  const { buffer } = readFileSync(assetPath(PIECES_FILE));
  if (buffer.byteLength !== CODES_START + ROWS * GROUPS)
    throw new Error(`${PIECES_FILE} is damaged; install the package again`);
  shipped = {
    slots: new Int32Array(buffer, 0, SLOTS),
    samples: new Float32Array(buffer, SLOTS * 4, SAMPLES * PIECE_WIDTH),
    codes: new Uint8Array(buffer, CODES_START),
  };
  return shipped;
}

/** Adds the vector of a piece to `target`. */
export function addVector(row: number, target: Float32Array): void {
  const { samples, codes } = shippedPieces();
  for (let group = 0, at = 0; group < GROUPS; group++) {
    let from = (group * SAMPLES + (codes[row * GROUPS + group] ?? 0)) * GROUP_WIDTH;
    for (const end = at + GROUP_WIDTH; at < end; at++) target[at] = (target[at] ?? 0) + (samples[from++] ?? 0);
  }
}

function rowOf(slots: Int32Array, hash: number): number {
  for (let slot = Math.imul(hash, 0x9e3779b1) >>> (32 - SLOT_BITS); ; slot = (slot + 1) & (SLOTS - 1)) {
    const entry = slots[slot] ?? 0;
    if (entry === 0) return UNKNOWN;
    if ((entry ^ (hash << ROW_BITS)) >>> ROW_BITS === 0) return entry & ((1 << ROW_BITS) - 1);
  }
}

/** In lower case, with a space before each word, and with a control character (its row) for each address and number. */
function prepared(text: string): string {
  const lower = compatibilityForm(` ${text}`).toLowerCase().replace(MARKUP, ' ').replace(OPTIONAL_MARKS, '');
  const hasAddress = lower.includes('@') || lower.includes('://') || lower.includes('www.');
  const shapeOf = (address: string): string =>
    String.fromCharCode(/^(?:http|www\.)/.test(address) ? SHAPE.url : SHAPE.email);
  return (hasAddress ? lower.replace(ADDRESS, shapeOf) : lower).replace(NUMBER, (number) =>
    String.fromCharCode(/[a-z]/.test(number) ? SHAPE.identifier : SHAPE.number),
  );
}

const hashes: Int32Array = new Int32Array(LONGEST_PIECE + 1);

/** The rows of a text's pieces, taking the longest piece that fits at each step. */
export function piecesOf(original: string): number[] {
  const { slots } = shippedPieces();
  const text = prepared(original);
  const rows: number[] = [];
  for (let at = 0; at < text.length; ) {
    const first = text.charCodeAt(at);
    const end = Math.min(text.length, at + (first >= 0x3000 ? LONGEST_UNSPACED : LONGEST_PIECE));
    let length = 1;
    hashes[1] = extendHash(HASH_START, first);
    for (; at + length < end && text.charCodeAt(at + length) > SPACE; length++)
      hashes[length + 1] = extendHash(hashes[length] ?? 0, text.charCodeAt(at + length));
    let row = first < SPACE ? first : UNKNOWN;
    if (first < SPACE) length = 0;
    while (length > 0 && row === UNKNOWN) row = rowOf(slots, hashes[length--] ?? 0);
    at += length + 1;
    if (row !== UNKNOWN || (first !== SPACE && rows.at(-1) !== UNKNOWN)) rows.push(row);
  }
  return rows;
}
