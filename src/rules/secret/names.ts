import type { Eagerness } from './secret-rule.ts';
import { isPlaceholder, isSurelyGenerated, isWordy } from './values.ts';

/** What a member, variable, header or parameter holds, to judge by its name. Also the marker's KIND. */
export type NamedKind = 'PASSWORD' | 'SECRET' | 'TOKEN' | 'API_KEY' | 'AUTHORIZATION' | 'COOKIE' | 'SIGNATURE';

/** How every such name ends: a cheap test to make before `kindOfName`. */
export const NAME_ENDINGS: string =
  'key|token|secret|pass(?:word|wd|phrase)?|pwd|auth(?:orization)?|credentials?|cookie|sig(?:nature)?';

const ENDS_LIKE_A_SECRET: RegExp = new RegExp(`(?:${NAME_ENDINGS})$`, 'i');

/** Cursors, coins and the tokens of parsers are no credentials, and an agent has to hand them back. */
const HARMLESS_TOKEN: RegExp =
  /(?:page|paging|pagination|next|prev|previous|continuation|cursor|sync|resume|progress|cancel|cancellation|idempotency|request|unexpected|max|per|from|to|base|quote|input|output|start|end|stop|bos|eos|pad)_?token$/;

const KINDS: readonly (readonly [RegExp, NamedKind])[] = [
  [/(?:pass(?:word|wd|phrase)|_pass|_pwd)$/, 'PASSWORD'],
  [/(?:secret|credentials?|_auth)$/, 'SECRET'],
  [/token$/, 'TOKEN'],
  [/(?:api|access|secret|private|account|signing|encryption|master|subscription|license|auth|hmac)_?key$/, 'API_KEY'],
  [/authorization$/, 'AUTHORIZATION'],
  [/(?:^|_)cookie$/, 'COOKIE'],
  [/^(?:sig|x_(?:amz|goog)_signature)$/, 'SIGNATURE'],
];

export function kindOfName(name: string): NamedKind | undefined {
  if (name.length > 80 || !ENDS_LIKE_A_SECRET.test(name)) return undefined;
  // ODBC's `Pwd` is a password; the shell's `PWD` is a folder, which `isSecretValue` lets go.
  if (name.toLowerCase() === 'pwd') return 'PASSWORD';
  const words = name.replace(/([a-z])(?=[A-Z])|[-. ]/g, '$1_').toLowerCase();
  return HARMLESS_TOKEN.test(words) ? undefined : KINDS.find(([pattern]) => pattern.test(words))?.[1];
}

const PATH: RegExp = /^(?:~|\.{0,2})\/[\w.-]+(?:\/[\w.-]*)*$|^[A-Z]:\\/;
/** A ticker symbol, or the address of a coin's contract. */
const COIN: RegExp = /^(?:[A-Z]{2,5}|0x[\da-fA-F]{40})$/;

/** A bare `token` may be a cursor or a handle, and a signed link is meant to be followed. */
function isSureName(name: string, kind: NamedKind): boolean {
  if (kind === 'TOKEN')
    return /(?:access|refresh|auth|api|bearer|bot|private)[_-]?token$/i.test(name) || /_TOKEN$/.test(name);
  return kind !== 'SIGNATURE' && kind !== 'COOKIE' && !/amz-credential$/i.test(name);
}

/** Whether the whole of `value`, given under a name of this kind, has to go. */
export function isSecretValue(name: string, kind: NamedKind, value: string, eagerness: Eagerness): boolean {
  if (isPlaceholder(value)) return false;
  if (eagerness === 'sure') return isSureName(name, kind) && isSurelyGenerated(value);
  if (value.length < 256 && PATH.test(value) && !isSurelyGenerated(value)) return false;
  if (kind === 'PASSWORD') return true;
  if (kind === 'COOKIE') return value.includes('=');
  if (kind === 'SIGNATURE') return value.length >= 16 && !isWordy(value) && !value.includes(' ');
  return value.length >= 3 && !/\s/.test(value) && !COIN.test(value);
}
