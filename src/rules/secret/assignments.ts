import { kindOfName, NAME_ENDINGS, type NamedKind } from './names.ts';
import { matchAt } from './secret-rule.ts';

/** A value given to a name that suggests a secret: `token=…`, `"password": "…"`, `Authorization: …`. */
export interface Assignment {
  readonly name: string;
  readonly kind: NamedKind;
  /** `=` with no space beside it, as in a URL or an environment; prose and source code seldom write that. */
  readonly isTight: boolean;
  /** The quotation mark after the name, with its backslashes; empty if there is none. */
  readonly nameQuote: string;
  /** The same before the value. */
  readonly quote: string;
  readonly valueStart: number;
}

/** Starts from the separator, which is rare in prose, and only then looks back for a name. */
export const SEPARATORS: RegExp = new RegExp(`[:=](?<=(?:${NAME_ENDINGS})(?:\\\\{0,7}["'])?\\]? {0,8}[:=])`, 'gi');

const NAME_BEFORE: RegExp =
  /(?<=(?:\\[nrt])?((?:[Uu]nexpected |API |api )?[\w.-]{1,64})((?:\\|\\{3}|\\{7})?["']|)\]?( {0,8}))/y;
const OPENING: RegExp = /(?::=|=>|=(?!=)|:(?!:))([ \t]{0,8})(?:\[?b?((?:\\|\\{3}|\\{7})?["'`]))?/y;

export function assignmentAt(text: string, separator: number): Assignment | undefined {
  const before = matchAt(NAME_BEFORE, text, separator);
  const opening = matchAt(OPENING, text, separator);
  if (!before || !opening) return undefined;
  const [, name = '', nameQuote = '', gap] = before;
  const kind = kindOfName(name);
  const isTight = text[separator] === '=' && gap === '' && opening[1] === '';
  const [quote, valueStart] = [opening[2] ?? '', separator + opening[0].length];
  // In `"enter the password:", "next"` the mark closes a string, and what follows is no value.
  const closesString = quote !== '' && quote !== nameQuote && /[\s,:\]})]/.test(text.charAt(valueStart));
  return kind && !closesString ? { name, kind, isTight, nameQuote, quote, valueStart } : undefined;
}

const LONGEST_VALUE: number = 8192;

/** The text up to the closing quotation mark, at whatever depth of JSON escaping; undefined if the line has none. */
export function quotedValue(text: string, { quote, valueStart }: Assignment): string | undefined {
  const mark = quote.at(-1);
  const depth = quote.length;
  const limit = Math.min(text.length, valueStart + LONGEST_VALUE);
  let backslashes = 0;
  for (let index = valueStart; index < limit && text[index] !== '\n'; index++) {
    const character = text[index];
    if (character === mark && backslashes % (2 * depth) === depth - 1) return text.slice(valueStart, index - depth + 1);
    // This would be the end of a JSON string that holds the whole assignment.
    if (character === '"' && backslashes % 2 === 0) return undefined;
    backslashes = character === '\\' ? backslashes + 1 : 0;
  }
  return undefined;
}
