import { type Assignment, quotedValue } from './assignments.ts';
import { type Eagerness, endOfRun, matchAt, type SecretHit, type SecretSearch, secretHit } from './secret-rule.ts';
import { isPlaceholder, isSurelyGenerated, isWordy } from './values.ts';

const SCHEME: RegExp = /^([A-Za-z][\w-]{0,31}) +(?=\S)/;
const LISTED_SCHEME: RegExp = /^(?:bearer|basic|digest|token|negotiate|ntlm|sharedkey(?:lite)?|dpop|oauth|api-?key)$/i;
const SENTENCE_START: RegExp =
  /^(?:an?|the|this|you|your|no|not|only|must|use|uses|please|requires?|required|optional|missing|invalid|bad|failed|access|permission|user|admin|api)$/i;
const PROSE_AFTER_SCHEME: RegExp = /^(?:tokens?|auth\w*|scheme|header|credentials?|key|is|was|not|or|and|with|for)$/i;

const QUOTABLE: string = String.raw`[\w/+][\w ./:@+=%?&-]{0,1024}`;
/** RFC 9110, section 11.4: a scheme, then either one token or a list of parameters. */
const PARAMETER: string = String.raw`[\w-]{1,40}=(?:"${QUOTABLE}"|\\"${QUOTABLE}\\"|[^\s"'\x60\\,=][^\s"'\x60\\,]{0,160})`;
const UNQUOTED: RegExp = new RegExp(
  String.raw`(?:[A-Za-z][\w-]{0,31} {1,8})?(?:${PARAMETER}(?:, {0,2}${PARAMETER}){0,24}|(?:[^\s"'\x60\\,;&)}]|\\/){1,96})`,
  'y',
);
const REST_OF_TOKEN: RegExp = /(?:[^\s"'`\\,;&)}\]]|\\\/){1,96}/y;

/**
 * Where the credential starts in the value of an Authorization header; undefined if the value is prose or a
 * placeholder. Only a listed scheme is kept, since an unknown first word may itself be the credential.
 */
export function credentialStart(value: string, isDelimited: boolean, eagerness: Eagerness): number | undefined {
  const [prefix = '', scheme = ''] = SCHEME.exec(value) ?? [];
  const credential = value.slice(prefix.length);
  const isListed = LISTED_SCHEME.test(scheme);
  const start = isListed ? prefix.length : 0;
  if (isPlaceholder(credential) || LISTED_SCHEME.test(credential)) return undefined;
  if (eagerness === 'sure') return isSurelyGenerated(credential) ? start : undefined;
  if (!isWordy(credential.replaceAll(' ', '')) || !isWordy(scheme)) return credential.length >= 4 ? start : undefined;
  if (PROSE_AFTER_SCHEME.test(credential.replace(/\.$/, '')) || credential.includes(' ')) return undefined;
  if (SENTENCE_START.test(scheme)) return undefined;
  // A credential made of words is told from a sentence by what stands around it.
  return isListed || isDelimited || /[_-]/.test(credential) ? start : undefined;
}

export function credentialHit(assignment: Assignment, { text, eagerness }: SecretSearch): SecretHit | undefined {
  const { name, quote, nameQuote, valueStart, isTight } = assignment;
  if (quote === '' && nameQuote.endsWith('"')) return undefined;
  const quoted = quote === '' ? undefined : quotedValue(text, assignment);
  let value = quoted ?? matchAt(UNQUOTED, text, valueStart)?.[0] ?? '';
  const [first = '', second = ''] = value.split(' ', 2);
  // `authorization=abc123 was refused` has no scheme, and the second word is part of the message.
  const hasNoScheme = isWordy(first)
    ? isTight && PROSE_AFTER_SCHEME.test(second)
    : !/[_-]/.test(first + second) || PROSE_AFTER_SCHEME.test(second);
  if (quoted === undefined && isWordy(second) && hasNoScheme) value = first;
  const isHeader = /^(?:Proxy-)?Authorization$/.test(name) && /^[A-Z]\w* \S/.test(value);
  const start = credentialStart(value, quoted !== undefined || isTight || isHeader, eagerness);
  if (start === undefined) return undefined;
  const end = valueStart + value.length;
  return secretHit(
    'AUTHORIZATION',
    valueStart + start,
    quoted === undefined ? endOfRun(REST_OF_TOKEN, text, end) : end,
  );
}
