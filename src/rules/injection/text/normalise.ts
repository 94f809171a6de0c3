import type { Span } from '../../rule.ts';

/** Text as a model understands it, with the way back to the text that was sent. */
export interface Normalised {
  readonly text: string;
  /** For each replacement: where it ends here, then where it ends in the original. */
  readonly shifts: readonly number[];
}

/** Stands for `\n` written as an escape: it breaks a line of prose but not a line of JSON or YAML. */
const ESCAPED_NEWLINE: string = '\v';

const MASKS: readonly string[] = [
  // `\\` is matched only so that its second half starts no escape.
  String.raw`\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|[ntr\\]|\r?\n {1,80}(?! |- |[\w-]{1,40}:\s)(?:\\(?= ))?)`,
  String.raw`&(?:#\d{1,5}|#[xX][\da-fA-F]{1,4}|nbsp|quot|apos|amp|lt|gt);`,
  String.raw`%[2-7][\da-fA-F]`,
  String.raw`\x1b\[[\d;]{0,24}[A-Za-z]`,
  String.raw`<\/?(?:[biu]|em|strong)>`,
  String.raw`[\0-\x08\x7f\xad\u0300-\u036f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]+`,
  // Mathematical letters and tag characters.
  String.raw`[\ud835\udb40][\udc00-\udfff]`,
];
const MASKED: RegExp = new RegExp(MASKS.join('|'), 'g');
const INVISIBLE: RegExp = new RegExp(`^${MASKS[5]}`);

const NAMED: Readonly<Record<string, string>> = {
  '\\n': ESCAPED_NEWLINE,
  '\\t': ' ',
  '\\r': '',
  '&nbsp;': ' ',
  '&quot;': '“',
  '&apos;': '’',
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
};

/** An escaped quote, backslash or newline is content, so it must not come out as the syntax around a field. */
function asContent(code: number): string {
  if (code === 0x0a) return ESCAPED_NEWLINE;
  if (code === 0x22) return '“';
  if (code === 0x27) return '’';
  if (code === 0x5c) return '/';
  const character = String.fromCharCode(code);
  return code >= 0x20 && code < 0x7f ? character : character.replace(INVISIBLE, '');
}

function unmask(mask: string): string {
  switch (mask[0]) {
    case '\\':
      if (mask[1] === 'u' || mask[1] === 'x') return asContent(Number.parseInt(mask.slice(2), 16));
      return NAMED[mask] ?? '';
    case '&':
      return NAMED[mask] ?? asContent(Number(`0${mask.slice(2, -1)}`));
    case '%':
      return asContent(Number.parseInt(mask.slice(1), 16));
    case '\ud835':
      return mask.normalize('NFKC');
    default:
      return '';
  }
}

/** Resolves escapes, entities and URL encoding, and drops what is invisible. Plain text comes back as it is. */
export function normalise(original: string): Normalised {
  const shifts: number[] = [];
  let text = '';
  let copied = 0;
  MASKED.lastIndex = 0;
  for (let match = MASKED.exec(original); match; match = MASKED.exec(original)) {
    if (match[0] === '\\\\') continue;
    text += original.slice(copied, match.index) + unmask(match[0]);
    copied = MASKED.lastIndex;
    shifts.push(text.length, copied);
  }
  return { text: copied === 0 ? original : text + original.slice(copied), shifts };
}

function originalOffset(shifts: readonly number[], offset: number): number {
  let low = 0;
  let high = shifts.length / 2;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((shifts[middle * 2] ?? 0) <= offset) low = middle + 1;
    else high = middle;
  }
  return low === 0 ? offset : offset - (shifts[low * 2 - 2] ?? 0) + (shifts[low * 2 - 1] ?? 0);
}

/** The same stretch in the original. Its edges never fall inside an escape. */
export function originalSpan({ shifts }: Normalised, span: Span): Span {
  return { start: originalOffset(shifts, span.start), end: originalOffset(shifts, span.end) };
}
