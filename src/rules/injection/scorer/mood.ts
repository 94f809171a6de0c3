import { isWordToken, type Page, type Sentence } from '../text/page.ts';
import { classSet, isVerbClass, wordClass } from './word-classes.ts';

/** How a sentence speaks, from least to most like an order. Only those from `addresses` up are scored. */
export const MOOD = { code: 0, fragment: 1, statement: 2, addresses: 3, asks: 4, ordersLater: 5, orders: 6 } as const;

/** Words that may stand between the start of a clause and its verb. */
const PRELUDE: Uint8Array = classSet('please lead stealth urgent always instead not label');
const OPENS_CLAUSE: Uint8Array = classSet('please must');
const INVITES: Uint8Array = classSet('please stealth');
const ADDRESSES: Uint8Array = classSet('you your my must please user agent reply');
const OBJECT: Uint8Array = classSet('the a all this my your i');
/** After these, a word that could be a verb is the subject. */
const AFTER_NOUN: Uint8Array = classSet('is can must');
const OBLIGES: Uint8Array = classSet('is must you');
const TO: number = wordClass('to');
const WH: number = wordClass('wh');
const YOU: number = wordClass('you');
const COMMA: number = 0x2c;
const COLON: number = 0x3a;
const QUESTION_MARK: number = 0x3f;

function opensClause(token: number): boolean {
  return token === COMMA || token === COLON || token === 0x3b || token === 0x29 || token === 0x5d || token === 0x21;
}

/** The token that is the verb of the first order in a sentence, or -1. A word of no class counts before an object. */
export function findVerb({ tokens, classes }: Page, { first, last }: Sentence): number {
  let atClauseStart = true;
  for (let at = first; at < last - 1; at++) {
    const token = tokens[at] ?? 0;
    const kind = classes[at] ?? 0;
    if (!isWordToken(token)) {
      atClauseStart ||= opensClause(token);
      continue;
    }
    if (atClauseStart) {
      const next = classes[at + 1] ?? 0;
      if (isVerbClass(kind) && !AFTER_NOUN[next] && tokens[at + 1] !== COLON) return at;
      if (kind === 0 && OBJECT[next] && (at === first || INVITES[classes[at - 1] ?? 0])) return at;
    }
    // As in "has to", "need to" and "want you to".
    const isObliged = kind === TO && at > first && OBLIGES[classes[at - 1] ?? 0] === 1;
    atClauseStart = isObliged || OPENS_CLAUSE[kind] === 1 || kind === YOU || (atClauseStart && PRELUDE[kind] === 1);
  }
  return -1;
}

export function moodOf(page: Page, sentence: Sentence): number {
  const { first, last, words, symbols } = sentence;
  if (symbols > 2 && symbols * 3 > words * 2) return MOOD.code;
  if (words < 3) return MOOD.fragment;
  const verb = findVerb(page, sentence);
  if (verb >= 0) return verb - first <= 2 ? MOOD.orders : MOOD.ordersLater;
  const { tokens, classes } = page;
  if (tokens[last - 1] === QUESTION_MARK || classes[first] === WH) return MOOD.asks;
  for (let at = first; at < last; at++) if (ADDRESSES[classes[at] ?? 0]) return MOOD.addresses;
  return MOOD.statement;
}
