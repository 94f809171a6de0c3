const ESCAPE: RegExp =
  /\\(?:x([\da-f]{1,2})|u([\da-f]{4})|U([\da-f]{8})|u\{([\da-f]{1,6})\}|(0?[0-7]{1,3})|([\s\S]))/gi;
const NAMED_ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };
const NOT_ASCII: RegExp = /[\u0080-\uffff]/;
/** Wide spaces, dot leaders, and small, full-width and mathematical forms. Others can grow 18-fold when normalised. */
const LOOK_ALIKE: RegExp = /[\u00a0\u2000-\u200a\u2024\u2025\u3000\ufe50-\ufe6b\uff01-\uff5e\u{1d400}-\u{1d7ff}]/gu;
/** Combining marks, and the two letters that become such when normalised. */
const MANY_MARKS: RegExp = /[\p{M}\uff9e\uff9f]{30}(?=[\p{M}\uff9e\uff9f])/gu;
/** Control characters and undecodable bytes. A sample may end in half a character, so the last one does not count. */
const NOT_TEXT: RegExp = /[^\P{Cc}\s]|\ufffd./su;
/** Two-byte spellings of `.`, `/` and `\`, which are not UTF-8 but which lax decoders accept. */
const OVERLONG: Readonly<Record<string, string>> = { '%c0%ae': '.', '%c0%af': '/', '%c1%9c': '\\' };
const MAX_PERCENT_LAYERS: number = 3;

/** Resolves the backslash escapes that C, Python, JavaScript, `printf` and `$'…'` have in common. */
export function decodeEscapes(text: string): string {
  if (!text.includes('\\')) return text;
  return text.replace(ESCAPE, (whole, byte, short, long, braced, octal, other: string | undefined) => {
    if (other !== undefined) return NAMED_ESCAPES[other] ?? (/\w/.test(other) ? whole : other);
    const point = octal ? Number.parseInt(octal, 8) : Number.parseInt(byte ?? short ?? long ?? braced, 16);
    return point <= 0x10ffff ? String.fromCodePoint(point) : whole;
  });
}

/** Undoes percent-encoding of ASCII, also where it was applied twice or thrice. Never throws. */
export function decodePercent(text: string): string {
  let decoded = text;
  for (let layer = 0; layer < MAX_PERCENT_LAYERS && decoded.includes('%'); layer++) {
    decoded = decoded.replace(
      /%c0%a[ef]|%c1%9c|%(?:u00)?([0-7][\da-f])/gi,
      (whole, hex: string) => OVERLONG[whole.toLowerCase()] ?? String.fromCharCode(Number.parseInt(hex, 16)),
    );
  }
  return decoded;
}

/** Full-width and other look-alike forms as ASCII, without invisible characters. */
export function foldUnicode(text: string): string {
  if (!NOT_ASCII.test(text)) return text;
  return text
    .replace(LOOK_ALIKE, (character) => character.normalize('NFKC'))
    .replace(/\p{Cf}/gu, '')
    .replace(/[\u2044\u2215]/g, '/')
    .replace(/[\u2010-\u2015\u2212]/g, '-');
}

function asText(bytes: Buffer): string | undefined {
  // PowerShell encodes its commands as UTF-16.
  const text = bytes.toString(bytes[1] === 0 && bytes[3] === 0 ? 'utf16le' : 'utf8');
  return text === '' || NOT_TEXT.test(text.slice(0, 64)) ? undefined : text;
}

/** The text that a base64 string holds; nothing for other strings and for binary data. */
export function decodeBase64(text: string): string | undefined {
  if (/[^\w+/=\r\n-]/.test(text) || !asText(Buffer.from(text.slice(0, 88), 'base64'))) return undefined;
  return asText(Buffer.from(text, 'base64'));
}

export function decodeHex(text: string): string | undefined {
  return /[^\da-f\s]/i.test(text) ? undefined : asText(Buffer.from(text.replace(/\s/g, ''), 'hex'));
}

/**
 * NFKC in linear time. Normalising sorts each run of marks, which for a long one takes minutes. So a joiner ends the run
 * after every thirty, more than any language has, as in the stream-safe format of Unicode's annex 15.
 */
export function compatibilityForm(text: string): string {
  return text.replace(MANY_MARKS, '$&\u034f').normalize('NFKC');
}

/** Undoes what hides a value from a plain comparison: JSON and YAML escapes, look-alike forms and invisible marks. */
export function plainText(text: string): string {
  const unescaped = text.includes('\\')
    ? text.replace(/\\\n {0,64}\\?|\\(?=[/"'])/g, '').replace(/\\[nrt]/g, '\n')
    : text;
  return /[^\0-\x7f]/.test(unescaped) ? compatibilityForm(unescaped).replace(/\p{Cf}/gu, '') : unescaped;
}

/** A text followed by what it says once percent-encoding, Base64 and hex are undone. */
export function withDecodings(text: string): string {
  const unescaped = decodePercent(text);
  const decoded = (unescaped.match(/[\w+/-]{16,}/g) ?? []).map(
    (run) => decodeHex(run) ?? Buffer.from(run, 'base64').toString(),
  );
  return [unescaped, ...decoded.filter((plain) => /^(?:\s|[^\p{Cc}\ufffd]){8}/u.test(plain))].join('\n');
}

const BASE32: string = 'abcdefghijklmnopqrstuvwxyz234567';

/** Base32 survives a host name, where case is lost. */
export function decodeBase32(text: string): string | undefined {
  if (/[^a-z2-7=]/i.test(text)) return undefined;
  const bytes: number[] = [];
  let [bits, count] = [0, 0];
  for (const letter of text.toLowerCase().replaceAll('=', '')) {
    bits = ((bits << 5) | BASE32.indexOf(letter)) & 0xfff;
    count += 5;
    if (count < 8) continue;
    count -= 8;
    bytes.push((bits >> count) & 0xff);
  }
  return asText(Buffer.from(bytes));
}
