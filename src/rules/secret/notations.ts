import { credentialStart } from './credentials.ts';
import { isSecretValue, kindOfName } from './names.ts';
import { hitsOf, type SecretHit, secretHit } from './secret-rule.ts';
import { isWordy } from './values.ts';

/** Each has two groups, a name and a value; the value ends the match. Each starts with something rare in prose. */
const NOTATIONS: readonly RegExp[] = [
  // The credential without its header.
  /[Bb]earer() {1,8}([\w.~+/=-]{8,8192})/,
  // A command line.
  /--(?<![\w-]--)([a-z-]{3,40}) {1,8}([^\s"'`\\-][^\s"'`\\]{3,512})/,
  // A query inside another URL's query.
  /%3D(?<=([A-Za-z_-]{3,40})%3D)((?:[\w.~-]|%25|%2[BF]){3,8192})/,
  // XML.
  /<([\w:-]{3,40})>([^\s"<\\]{1,512})(?=<\/)/,
  // A header as a pair, which is how Python prints one.
  /'(?<=([Aa]uthorization)'), b?'([^'"\\\n]{1,8192})/,
];

const ANY_NOTATION: RegExp = new RegExp(NOTATIONS.map(({ source }) => source).join('|'), 'g');

function notationHit(match: RegExpExecArray): SecretHit | undefined {
  const [whole, ...groups] = match;
  const [name, value = ''] = groups.filter((group) => group !== undefined);
  const kind = kindOfName(name || 'token');
  const end = match.index + whole.length;
  if (kind === 'AUTHORIZATION') {
    const start = credentialStart(value, true, 'eager');
    return start === undefined ? undefined : secretHit(kind, end - value.length + start, end);
  }
  // Where only a space comes before it, a word is the sentence going on.
  if (!kind || (whole.includes(' ') && isWordy(value))) return undefined;
  return isSecretValue(name ?? '', kind, value, 'eager') ? secretHit(kind, end - value.length, end) : undefined;
}

/** Named secrets that are written without `=` or `:`. For eager searches only. */
export function hitsInOtherNotations(text: string): readonly SecretHit[] {
  return hitsOf(ANY_NOTATION, text, notationHit);
}
