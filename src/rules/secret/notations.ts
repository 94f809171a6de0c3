import { credentialStart } from './credentials.ts';
import { isSecretValue, kindOfName } from './names.ts';
import { hitsOf, type SecretHit, secretHit } from './secret-rule.ts';
import { isPlaceholder, isWordy } from './values.ts';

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

/** Programs that take a password after a one-letter option, which means something else to every other program. */
const PASSWORD_OPTIONS: readonly (readonly [program: string, option: string])[] = [
  ['mysql[a-z]{0,8}|mariadb[a-z-]{0,8}', String.raw`-p(?!\d{1,5}:\d)`],
  ['sshpass', '-p ?(?<=sshpass -p ?)'],
  ['mongo[a-z]{0,8}|(?:docker|podman) login', String.raw`-p (?!\d{1,5}:\d)`],
  ['redis-cli', '-a '],
  ['curl', String.raw`(?:-u|--user) '?[\w.@-]{1,64}:`],
];

const PASSWORD_OPTION: RegExp = new RegExp(
  `\\b(?:${PASSWORD_OPTIONS.map(([program, option]) => String.raw`(?:${program})(?: [^\s;|&]{1,128}){0,12}? ${option}`).join('|')})` +
    String.raw`(?:'([^'"\\\n]{1,256})(?=')|(?!-)([^\s"'\x60\\]{1,256}))`,
  'g',
);

function passwordOptionHit(match: RegExpExecArray): SecretHit | undefined {
  const value = match[1] ?? match[2] ?? '';
  const end = match.index + match[0].length;
  return isPlaceholder(value) ? undefined : secretHit('PASSWORD', end - value.length, end);
}

/** Named secrets that are written without `=` or `:`. For eager searches only. */
export function hitsInOtherNotations(text: string): readonly SecretHit[] {
  return hitsOf(ANY_NOTATION, text, notationHit).concat(hitsOf(PASSWORD_OPTION, text, passwordOptionHit));
}
