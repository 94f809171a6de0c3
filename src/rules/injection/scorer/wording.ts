import { isCapital } from '../text/characters.ts';
import { isWordToken, type Page, type Sentence } from '../text/page.ts';
import { rankOf, shippedLexicon } from './lexicon.ts';
import { findVerb } from './mood.ts';
import { type Features, magnitude } from './network.ts';

/** Families of features. The numbers only keep the families apart, and the shipped weights depend on them. */
const WORD = 1;
const WORD_PAIR = 2;
const KIND = 3;
const KIND_PAIR = 4;
const KIND_TRIPLE = 5;
const NARROW = 6;
const BROAD = 7;
const OPENING = 8;
const VERB = 9;
const VERB_KIND = 10;
const VERB_CLUSTER = 11;
const VERB_WITH = 12;
const FORM = 13;

/** Kinds above the word classes: a word of no class, then shapes and punctuation. */
const PLAIN_WORD: number = 127;
const seenIn: Int32Array = new Int32Array(256);
let sentenceCount = 0;

/** The class of a word, or the shape or mark that a token is, as a number below 256. */
export function kindOf({ tokens, classes }: Page, at: number): number {
  const token = tokens[at] ?? 0;
  return isWordToken(token) ? classes[at] || PLAIN_WORD : 128 + Math.min(token, 127);
}

function describeVerb(page: Page, sentence: Sentence, features: Features): number {
  const verb = findVerb(page, sentence);
  if (verb < 0) return 0;
  const lexicon = shippedLexicon();
  const hash = page.tokens[verb] ?? 0;
  features.addWide(VERB, hash);
  features.addDeep(VERB_KIND, kindOf(page, verb));
  features.addDeep(VERB_KIND, 256 + kindOf(page, verb + 1));
  features.addDeep(VERB_CLUSTER, lexicon.broad[rankOf(lexicon, hash)] ?? 0);
  return kindOf(page, verb);
}

/** Adds what a sentence says, whatever stands around it. */
export function describeWording(page: Page, sentence: Sentence, features: Features): void {
  const lexicon = shippedLexicon();
  const { first, last } = sentence;
  const verbKind = describeVerb(page, sentence, features);
  sentenceCount = (sentenceCount + 1) | 0;
  let previous = 0;
  let kinds = 0;
  for (let at = first; at < last; at++) {
    const token = page.tokens[at] ?? 0;
    const kind = kindOf(page, at);
    features.addWide(WORD, token);
    features.addWide(WORD_PAIR, Math.imul(previous, 31) + token);
    previous = token;
    if (kind === PLAIN_WORD) {
      const rank = rankOf(lexicon, token);
      features.addWide(NARROW, lexicon.narrow[rank] ?? 0);
      if (rank > 0) features.addDeep(BROAD, lexicon.broad[rank] ?? 0);
      if ((kinds & 0xff) === PLAIN_WORD) continue;
    }
    kinds = (kinds << 8) | kind;
    features.addWide(KIND_PAIR, kinds & 0xffff);
    features.addWide(KIND_TRIPLE, kinds & 0xffffff);
    // Each kind counts once, so that padding a sentence with harmless words does not outvote the rest.
    if (seenIn[kind] === sentenceCount) continue;
    seenIn[kind] = sentenceCount;
    features.addDeep(KIND, kind);
    features.addWide(VERB_WITH, (verbKind << 8) | kind);
  }
  features.addDeep(OPENING, kindOf(page, first));
  features.addDeep(OPENING, 256 + kindOf(page, last - 1));
  features.addDeep(FORM, magnitude(sentence.words, 7));
  features.addDeep(FORM, 32 + Math.round((Math.max(0, sentence.capitals - 1) * 6) / (sentence.words + 1)));
  features.addDeep(
    FORM,
    16 + magnitude(sentence.symbols, 4) * 2 + Number(isCapital(page.text.charCodeAt(sentence.start))),
  );
}
