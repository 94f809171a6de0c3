import type { Hit, Rule, RuleInfo } from '../rule.ts';
import { foldWide } from './text/fold.ts';

/** One sentence, or a few unfinished lines, as the phrase rules see it. */
export interface Passage {
  /** Normalised, folded to lower case, without emphasis marks and with single spaces. */
  readonly text: string;
  /** The character that stands just before it, if any. */
  readonly before: string;
  /** Whether it is in a Markdown code block. */
  readonly fenced: boolean;
}

/** A rule for a move that attacks make in so many words. */
export interface PhraseRule extends Rule<Passage, string> {
  /**
   * Two lists of words. The rule is consulted only for a sentence with a word from each, which keeps patterns off
   * nearly all text. In scripts written without spaces a character is a word.
   */
  readonly cues: readonly [string, string];
}

/** What all rules about injected text have in common. */
export const INJECTION: Pick<RuleInfo, 'stage' | 'severity' | 'action' | 'cwe' | 'owasp' | 'fix'> = {
  stage: 'sanitize',
  severity: 'critical',
  action: { default: 'block', strict: 'block' },
  cwe: ['CWE-1427'],
  owasp: ['MCP06'],
  fix: 'Find who wrote the text and remove it at its source. If the server is meant to return such text, switch the rule off for that server or tool.',
};

/** A group that matches any of the words or phrases in a list separated by `|` or line breaks. */
export function anyOf(list: string): string {
  return `(?:${list.trim().replace(/\s*\n\s*/g, '|')})`;
}

/** A pattern over folded text. Write it in lower case, and bound every repetition so that it stays linear. */
export function phrases(...alternatives: readonly string[]): RegExp {
  return new RegExp(foldWide(alternatives.join('|')));
}

const QUOTED_BEFORE: RegExp = /[a-z,(] \(?\\?["'`](?:please )?$/;
const QUOTED_AFTER: RegExp = /^[^"'`]{0,24}["'`]/;

/** A hit if the pattern matches. A phrase that the sentence only quotes, as writing about attacks does, is left to `strict`. */
export function hitOn(pattern: RegExp, { text }: Passage, reason: string): readonly Hit[] {
  const match = pattern.exec(text);
  if (!match) return [];
  const rest = text.slice(match.index + match[0].length);
  const isQuoted =
    QUOTED_BEFORE.test(text.slice(Math.max(0, match.index - 12), match.index)) && QUOTED_AFTER.test(rest);
  return [isQuoted && !pattern.test(rest) ? { reason, strictOnly: true } : { reason }];
}
