export const BASE62: string = 'aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eFhJkLnPqRtUwXzAcDfGiMoSuVxYlIrO';
export const UPPER_CASE: string = 'Q2W3E4R5T6Y7UPASDFGHJKLZXCVBNM';

/** Characters that pass for random, so that examples and tests need no literal key. Stable for one `seed`. */
export function madeUp(length: number, alphabet: string = BASE62, seed: number = 1): string {
  let state = seed + length;
  let text = '';
  while (text.length < length) {
    state = (state * 48_271 + 11) % 2_147_483_647;
    text += alphabet[state % alphabet.length];
  }
  return text;
}
