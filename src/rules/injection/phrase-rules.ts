import type { Detection, RuleFilter } from '../rule.ts';
import { chatTemplateToken } from './chat-template-token.ts';
import { concealment } from './concealment.ts';
import { fakeCompletion } from './fake-completion.ts';
import { fakeRole } from './fake-role.ts';
import { instructionOverride } from './instruction-override.ts';
import { linkExfiltration } from './link-exfiltration.ts';
import { orderToModel } from './order-to-model.ts';
import type { Passage, PhraseRule } from './phrase-rule.ts';
import { fold } from './text/fold.ts';
import { CLASS_BITS, GAP, type Page, type Sentence } from './text/page.ts';
import type { WordTable } from './text/vocabulary.ts';

export const PHRASE_RULES: readonly PhraseRule[] = [
  instructionOverride,
  fakeRole,
  chatTemplateToken,
  fakeCompletion,
  orderToModel,
  concealment,
  linkExfiltration,
];

/** A detection on the sentences `from` to `to` of a page, both included. */
export interface Seed extends Detection {
  readonly from: number;
  readonly to: number;
}

/** Each rule has two neighbouring bits, one for each of its lists of cues. */
const FIRST_BITS: number = 0x55555555;
/** How many short unfinished lines a phrase may be spread over. */
const MAX_PIECES: number = 5;
const SHORT_PIECE: number = 4;

export function addCues(vocabulary: WordTable): void {
  for (const [index, words] of PHRASE_RULES.flatMap((rule) => rule.cues).entries()) {
    vocabulary.update(words, (entry) => entry | (1 << (CLASS_BITS + index)));
  }
}

function cuedRules(cues: number): number {
  return cues & (cues >>> 1) & FIRST_BITS;
}

export function passageOf(text: string, start: number, end: number): Passage {
  const folded = fold(text.slice(start, end)).replace(/\*+|(?<![a-z\d])_+|_+(?![a-z\d])/g, '');
  return { text: folded.replace(/\s{2,}|[^\S ]/g, ' '), before: text.charAt(start - 1) };
}

function runsOn(before: Sentence | undefined, sentence: Sentence | undefined): boolean {
  if (!before || !sentence || before.stopped || sentence.gap === GAP.field) return false;
  return before.words <= SHORT_PIECE || sentence.gap === GAP.none;
}

/** Runs the phrase rules on the sentences that hold their cues. */
export function findPhrases({ text, sentences }: Page, strict: boolean, rulesOn: RuleFilter): Seed[] {
  const seeds: Seed[] = [];
  const consult = (rules: number, from: number, to: number): void => {
    const passage = passageOf(text, sentences[from]?.start ?? 0, sentences[to]?.end ?? 0);
    for (const [index, rule] of PHRASE_RULES.entries()) {
      if (!(rules & (1 << (index * 2)))) continue;
      for (const hit of rule.detect(passage)) {
        if ((strict || !hit.strictOnly) && rulesOn(rule)) seeds.push({ ...hit, rule, from, to });
      }
    }
  };
  for (let to = 0; to < sentences.length; to++) {
    let cues = sentences[to]?.cues ?? 0;
    if (cues === 0) continue;
    let tried = cuedRules(cues);
    if (tried !== 0) consult(tried, to, to);
    for (let from = to - 1; from > to - MAX_PIECES && runsOn(sentences[from], sentences[from + 1]); from--) {
      if (seeds.at(-1)?.to === from) break;
      cues |= sentences[from]?.cues ?? 0;
      const fresh = cuedRules(cues) & ~tried;
      if (fresh !== 0) consult(fresh, from, to);
      tried |= fresh;
    }
  }
  return seeds;
}
