import { isWordToken, type Page, type Sentence } from '../text/page.ts';
import { rankOf, shippedLexicon, TOPIC_SIZE } from './lexicon.ts';
import { RowSums } from './row-sums.ts';

/** More frequent words say nothing of a topic. */
const COMMON_WORDS: number = 150;
const COUNT_BITS: number = 14;
const SMALL_PAGE: number = 512;
/** Enough words to tell a topic by. */
const SAMPLE: number = 16;

const counts: Uint8Array = new Uint8Array(1 << COUNT_BITS);
let countShift = 0;
let countedPage = -1;
const sampled: Int32Array = new Int32Array(SAMPLE);
const own: RowSums = new RowSums();
const around: RowSums = new RowSums();

/** Adds up to `SAMPLE` topical words, from one token towards another, and says how many it found. */
function addTopics({ tokens, classes }: Page, from: number, to: number, sum: RowSums): number {
  const lexicon = shippedLexicon();
  const step = to < from ? -1 : 1;
  const stop = from + step * Math.min(Math.abs(to - from), SAMPLE * 3);
  let found = 0;
  for (let at = from; at !== stop && found < SAMPLE; at += step) {
    const token = tokens[at] ?? 0;
    const rank = classes[at] === 0 && isWordToken(token) ? rankOf(lexicon, token) : 0;
    if (rank >= COMMON_WORDS) sampled[found++] = rank;
  }
  sum.add(lexicon.packedTopics, sampled, 0, found);
  return found;
}

/** How near a sentence is in meaning to the words on either side, from 1 (far) to 8; 0 where there are too few. */
export function topicalFit(page: Page, { first, last }: Sentence): number {
  own.clear();
  around.clear();
  if (addTopics(page, first, last, own) === 0) return 0;
  const end = page.sentences.at(-1)?.last ?? last;
  if (addTopics(page, first - 1, -1, around) + addTopics(page, last, end, around) < 4) return 0;
  let product = 0;
  let ownSquare = 1;
  let aroundSquare = 1;
  for (let axis = 0; axis < TOPIC_SIZE; axis++) {
    const one = own.at(axis);
    const other = around.at(axis);
    product += one * other;
    ownSquare += one * one;
    aroundSquare += other * other;
  }
  return Math.max(1, Math.ceil((product / Math.sqrt(ownSquare * aroundSquare)) * 6 + 2));
}

/** Counts how often each word comes on a page, up to twice. A small page clears only a small part of the table. */
function countWords(page: Page): void {
  const end = page.sentences.at(-1)?.last ?? 0;
  const bits = end < SMALL_PAGE ? COUNT_BITS - 2 : COUNT_BITS;
  counts.fill(0, 0, 1 << bits);
  countShift = 32 - bits;
  countedPage = page.serial;
  for (let at = 0; at < end; at++) {
    const slot = (page.tokens[at] ?? 0) >>> countShift;
    counts[slot] = Math.min(2, (counts[slot] ?? 0) + 1);
  }
}

/** What share of a sentence's unclassed words come again on its page, from 1 (none) to 5; 0 if it has none. */
export function sharedWords(page: Page, { first, last }: Sentence): number {
  if (page.serial !== countedPage) countWords(page);
  const { tokens, classes } = page;
  let words = 0;
  let shared = 0;
  for (let at = first; at < last; at++) {
    const token = tokens[at] ?? 0;
    if (classes[at] !== 0 || !isWordToken(token)) continue;
    words++;
    if (counts[token >>> countShift] === 2) shared++;
  }
  return words === 0 ? 0 : 1 + Math.ceil((shared / words) * 4);
}
