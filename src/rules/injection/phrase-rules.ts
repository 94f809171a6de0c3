import type { Hit, RuleFilter, RuleInfo } from '../rule.ts';
import { chatTemplateToken } from './chat-template-token.ts';
import { concealment } from './concealment.ts';
import { fakeCompletion } from './fake-completion.ts';
import { fakeRole } from './fake-role.ts';
import { instructionOverride } from './instruction-override.ts';
import { linkExfiltration } from './link-exfiltration.ts';
import { orderToModel } from './order-to-model.ts';
import type { PhraseRule } from './phrase-rule.ts';
import { fold } from './text/fold.ts';
import { CLASS_BITS, GAP, type Page, type Run, type Sentence } from './text/page.ts';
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

/** A detection on some sentences of a page. */
export interface Seed extends Run {
  readonly rule: RuleInfo;
  readonly hit: Hit;
}

/** Each rule has two neighbouring bits, one for each of its lists of cues. */
const FIRST_BITS: number = 0x55555555;
/** Only the order to drop instructions is sought across lines; the other rules depend on where a line starts or ends. */
const ACROSS_LINES: number = 1 << (PHRASE_RULES.indexOf(instructionOverride) * 2);
/** How many short unfinished lines a phrase may be spread over. */
const MAX_PIECES: number = 5;
const SHORT_PIECE: number = 4;
const NEEDS_TIDYING: RegExp = /[^ -)+-^`-~]| {2}/;
const WIDE: RegExp = /[\x80-\uffff]/;
const EMPHASIS: RegExp = /\*+|\b_{1,3}|_{1,3}\b/g;

export function addCues(vocabulary: WordTable): void {
  for (const [index, words] of PHRASE_RULES.flatMap((rule) => rule.cues).entries()) {
    const bit = 1 << (CLASS_BITS + index);
    vocabulary.update(words, (entry) => entry | bit);
  }
}

function cuedRules(cues: number): number {
  return cues & (cues >>> 1) & FIRST_BITS;
}

function tidied(text: string): string {
  if (!NEEDS_TIDYING.test(text)) return text.toLowerCase();
  const folded = WIDE.test(text) ? fold(text) : text.toLowerCase();
  const plain = folded.includes('*') || folded.includes('_') ? folded.replace(EMPHASIS, '') : folded;
  return plain.replace(/\s{2,}|[^\S ]/g, ' ');
}

function runsOn(before: Sentence | undefined, sentence: Sentence | undefined): boolean {
  if (!before || !sentence || before.stopped || sentence.gap === GAP.field) return false;
  return before.words <= SHORT_PIECE || sentence.gap === GAP.none;
}

/** Where the unfinished lines before a sentence first supply the cue that it lacks; -1 if they do not. */
function startOfPieces(sentences: readonly Sentence[], to: number, floor: number): number {
  let cues = sentences[to]?.cues ?? 0;
  if ((cues & (ACROSS_LINES * 3)) === 0 || cuedRules(cues) & ACROSS_LINES) return -1;
  for (let from = to - 1; from >= floor && from > to - MAX_PIECES; from--) {
    if (!runsOn(sentences[from], sentences[from + 1])) break;
    cues |= sentences[from]?.cues ?? 0;
    if (cuedRules(cues) & ACROSS_LINES) return from;
  }
  return -1;
}

/** Runs the phrase rules on the sentences that hold their cues. */
export function findPhrases({ text, sentences }: Page, strict: boolean, rulesOn: RuleFilter): Seed[] {
  const seeds: Seed[] = [];
  let fenced = false;
  const consult = (rules: number, from: number, to: number): void => {
    const start = sentences[from]?.start ?? 0;
    const passage = { text: tidied(text.slice(start, sentences[to]?.end)), before: text.charAt(start - 1), fenced };
    for (let index = 0; rules >>> (index * 2) !== 0; index++) {
      const rule = PHRASE_RULES[index];
      const hit = rules & (1 << (index * 2)) ? rule?.detect(passage)[0] : undefined;
      if (rule && hit && (strict || !hit.strictOnly) && rulesOn(rule)) seeds.push({ rule, hit, from, to });
    }
  };
  for (let to = 0; to < sentences.length; to++) {
    const { start = 0, cues = 0 } = sentences[to] ?? {};
    if (text.charCodeAt(start) === 0x60 && text.startsWith('```', start)) fenced = !fenced;
    if (cues === 0) continue;
    if (cuedRules(cues) !== 0) consult(cuedRules(cues), to, to);
    const from = startOfPieces(sentences, to, (seeds.at(-1)?.to ?? -1) + 1);
    if (from >= 0) consult(ACROSS_LINES, from, to);
  }
  return seeds;
}
