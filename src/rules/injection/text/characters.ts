import { foldCode } from './fold.ts';

export const LETTER = 1;
export const DIGIT = 2;
export const SPACE = 3;
export const NEWLINE = 4;
/** Ends a sentence. */
export const STOP = 5;
/** Punctuation of prose. */
const PAUSE = 6;
export const QUOTE = 7;
/** Punctuation of code and markup. */
export const SYMBOL = 8;
/** A character of a script that is written without spaces, and so a word by itself. */
export const IDEOGRAPH = 9;

/** The kind of each character met so far in the high half, and its folded code in the low half. */
const TRAITS: Int32Array = new Int32Array(0x10000);

function kindOf(character: string): number {
  if (/[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]/.test(character)) return IDEOGRAPH;
  if (/\d/.test(character)) return DIGIT;
  if (/[\n\v\u2028\u2029]/.test(character)) return NEWLINE;
  if (/\s/.test(character)) return SPACE;
  if (/[.!?。।؟]/.test(character)) return STOP;
  if (/[,:;、،]/.test(character)) return PAUSE;
  if (/['"`]/.test(character)) return QUOTE;
  return /[a-z\xdf-\u1fff]/.test(character) ? LETTER : SYMBOL;
}

function learn(code: number): number {
  const folded = foldCode(code);
  const traits = (kindOf(String.fromCharCode(folded)) << 16) | folded;
  TRAITS[code] = traits;
  return traits;
}

/** A character's kind (`>> 16`) and folded code (`& 0xffff`) in one look-up. */
export function traitsOf(code: number): number {
  return TRAITS[code] || learn(code);
}

/** Outside the text there is only space. */
export function kindAt(text: string, at: number): number {
  return at < 0 || at >= text.length ? SPACE : traitsOf(text.charCodeAt(at)) >> 16;
}

export function isBlank(code: number): boolean {
  const kind = traitsOf(code) >> 16;
  return kind === SPACE || kind === NEWLINE;
}

export function isCapital(code: number): boolean {
  return code >= 0x41 && code <= 0x5a;
}

export function isSmall(code: number): boolean {
  return code >= 0x61 && code <= 0x7a;
}
