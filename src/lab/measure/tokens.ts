import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

export const TOKENIZER: string = 'o200k_base';

/** The tokenizer is quadratic in a run without spaces, so long text is counted in slices. */
const SLICE: number = 4096;

/** Past this many characters, the count is scaled up from the start of the text. */
const MAX_COUNTED: number = 128 * 1024;

export function tokensIn(text: string): number {
  const counted = Math.min(text.length, MAX_COUNTED);
  let tokens = 0;
  // Text such as `<|im_start|>` is counted as the characters that it is.
  for (let at = 0; at < counted; at += SLICE)
    tokens += countTokens(text.slice(at, at + SLICE), { disallowedSpecial: new Set() });
  return counted === text.length ? tokens : Math.round((tokens * text.length) / counted);
}
