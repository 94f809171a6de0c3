import { type Assignment, assignmentAt, quotedValue, SEPARATORS } from './assignments.ts';
import { credentialHit } from './credentials.ts';
import { madeUp } from './made-up.ts';
import { isSecretValue, kindOfName } from './names.ts';
import type { SecretSearch } from './secret-rule.ts';
import { hitsOf, matchAt, REDACTS, type SecretHit, type SecretRule, secretHit } from './secret-rule.ts';
import { isSurelyGenerated, isWordy } from './values.ts';

/** Ends before any quotation mark or backslash, so that JSON around it stays whole. */
const BARE_VALUE: RegExp = /(?:[^\s"'`\\&;,]|[&;,](?![\w.-]{1,40}(?: \w{1,20})?[=:]|[\s"'`\\]|$)|\\\/){1,8192}/y;
const COOKIES: RegExp = /[^\r\n"'`\\]{1,8192}/y;
const JSON_NUMBER: RegExp = /-?\d[\d.eE+-]{0,64}/y;
const LINE_END: RegExp = /[ \t]{0,8}(?:[\r\n]|\\[rn]|$)/y;
/** A call, an index, a type's parameters or a member of an object, as a stack trace quotes them. */
const CODE: RegExp = /^[A-Za-z_$][\w$.]*[([<]|^(?:this|self|process|os|config|options|env|req|args)\.|^[a-z]+\|/;
const UNLABELLED: RegExp = /\b[Bb]earer +([\w.~+/=-]{8,8192})|(--[a-z-]{3,40}) +([^\s"'`\\-][^\s"'`\\]{3,512})/g;

function bareValue(text: string, { kind, valueStart }: Assignment): string {
  const value = matchAt(kind === 'COOKIE' ? COOKIES : BARE_VALUE, text, valueStart)?.[0] ?? '';
  let end = value.length;
  while (end > 0 && '.:)]}>'.includes(value.charAt(end - 1))) end--;
  return value.endsWith('...') ? '' : value.slice(0, end);
}

/** After a colon, a word is nearly always the start of a sentence: "token: the one from the last page". */
function readsAsProse(text: string, assignment: Assignment, value: string): boolean {
  if (CODE.test(value) && !isSurelyGenerated(value)) return true;
  if (assignment.isTight) return false;
  if (!isWordy(value)) return /^\d{1,3}$|^https?:/.test(value) || /[^ -~]/.test(value);
  return assignment.kind !== 'PASSWORD' || !matchAt(LINE_END, text, assignment.valueStart + value.length);
}

function assignmentHit(assignment: Assignment, search: SecretSearch): SecretHit | undefined {
  const { text, eagerness } = search;
  const { name, kind, nameQuote, quote, valueStart } = assignment;
  if (kind === 'AUTHORIZATION') return credentialHit(assignment, search);
  if (nameQuote.endsWith('"') && quote === '') {
    const digits = matchAt(JSON_NUMBER, text, valueStart)?.[0] ?? '';
    if (kind !== 'PASSWORD' || eagerness === 'sure' || digits.length < 4) return undefined;
    return { ...secretHit(kind, valueStart, valueStart + digits.length), quote: nameQuote };
  }
  const quoted = quote === '' ? undefined : quotedValue(text, assignment);
  // In `"enter the password:", "next"` the mark closes a string, and what follows is no value.
  if (quote !== '' && nameQuote === '' && /[\s,:\]})]/.test(text.charAt(valueStart))) return undefined;
  const value = quoted ?? bareValue(text, assignment);
  if (quoted === undefined && readsAsProse(text, assignment, value)) return undefined;
  return isSecretValue(name, kind, value, eagerness)
    ? secretHit(kind, valueStart, valueStart + value.length)
    : undefined;
}

/** `Bearer …` without its header, and `--password …` in a command line. */
function unlabelledHit({
  index,
  0: whole,
  1: bearer,
  2: flag = 'token',
  3: argument,
}: RegExpExecArray): SecretHit | undefined {
  const value = bearer ?? argument ?? '';
  const kind = kindOfName(flag);
  if (!kind || isWordy(value) || !isSecretValue(flag, kind, value, 'eager')) return undefined;
  return secretHit(kind, index + whole.length - value.length, index + whole.length);
}

export const namedSecret: SecretRule = {
  ...REDACTS,
  id: 'named-secret',
  title: 'Value named as a secret',
  explanation:
    'A value follows a name such as password, token, api_key, Cookie or Authorization (with any scheme). In error ' +
    'text every such value is removed; in an ordinary result, only one that looks generated.',
  fix: 'Change the credential, and keep settings and request headers out of error messages.',
  misses:
    'A secret under an unrevealing name, or in a sentence. In an ordinary result, a password that a person chose.',
  detect(search: SecretSearch): readonly SecretHit[] {
    const { text } = search;
    const hits = hitsOf(SEPARATORS, text, ({ index }) => {
      const assignment = assignmentAt(text, index);
      return assignment && assignmentHit(assignment, search);
    });
    return search.eagerness === 'sure' ? hits : hits.concat(hitsOf(UNLABELLED, text, unlabelledHit));
  },
  examples: {
    hostile: [
      `GET /v1/orders?token=${madeUp(12)}&page=2 failed`,
      `{"user": "app", "password": "${madeUp(9)}"}`,
      `Authorization: SharedKey account:${madeUp(43)}=`,
      `AWS_SECRET_ACCESS_KEY=${madeUp(40)}`,
    ],
    innocent: [
      'password: <your password>',
      'Add your API key to .env',
      'token: the access token of the user',
      `{"nextPageToken": "${madeUp(24)}"}`,
      "SyntaxError: Unexpected token: 'else'",
      'Authorization: Bearer $TOKEN',
      'Missing authorization: please sign in first',
    ],
  },
};
