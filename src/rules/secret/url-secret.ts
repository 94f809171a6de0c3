import { madeUp } from './made-up.ts';
import type { SecretSearch } from './secret-rule.ts';
import { hitsOf, NO_HITS, REDACTS, type SecretHit, type SecretRule, secretHit } from './secret-rule.ts';
import { isDummy, isPlaceholder, isSurelyGenerated, isWordy } from './values.ts';

/** Drivers accept a password with a raw `@`, `/` or `#`, so it runs to the last `@` that a host follows. */
const USER_INFO: RegExp =
  /:(?:\/\/|\\\/\\\/)(?:([^\s:/?#"'`<>\\[]{0,128}):(?!\d{1,5}[/?#,;)])((?:[^\s"`\\:]|:(?!\/\/)){1,256})|([\w-]{20,256}))@(?=([\w.[/%-]{1,64}))/dg;
/** Slack, Discord and Telegram. */
const WEBHOOK: RegExp =
  /\/(?:(?<=slack\.com\/)services\/T\w{6,12}\/B\w{6,12}\/|(?<=\/api\/)webhooks\/\d{15,22}\/|bot\d{6,12}:)([\w-]{20,128})/g;
/** A plain search for these is several times faster than the pattern, which needs one of them. */
const WEBHOOK_PATHS: readonly string[] = ['/services/T', '/webhooks/', '/bot'];
const SAMPLE_PASSWORD: RegExp = /^(?:my|some|the|db)?[_-]?(?:pass(?:w(?:or)?d)?|secret|pwd?|token|test)\d{0,3}$/i;

function isSurelyReal(password: string, host: string): boolean {
  if (isSurelyGenerated(password)) return true;
  if (password.length < 6 || isWordy(password) || SAMPLE_PASSWORD.test(password) || isDummy(password)) return false;
  return !/[${}()|]{2}|\$\{|[<>]/.test(password) && !/^host(?:name)?\b/.test(host);
}

function userInfoHit(match: RegExpExecArray, search: SecretSearch): SecretHit | undefined {
  const [, , password, token = '', host = ''] = match;
  const [start, end] = match.indices?.[password === undefined ? 3 : 2] ?? [0, 0];
  if (password === undefined) return isSurelyGenerated(token) ? secretHit('TOKEN', start, end) : undefined;
  if (isPlaceholder(password) || (search.eagerness === 'sure' && !isSurelyReal(password, host))) return undefined;
  return secretHit('PASSWORD', start, end);
}

function webhookHit({ index, 0: whole, 1: key = '' }: RegExpExecArray): SecretHit | undefined {
  return isDummy(key) ? undefined : secretHit('WEBHOOK_KEY', index + whole.length - key.length, index + whole.length);
}

export const urlSecret: SecretRule = {
  ...REDACTS,
  id: 'url-secret',
  title: 'Password or key in a URL',
  explanation:
    'Database drivers and HTTP clients quote the whole URL when they fail. The password or webhook key is removed; ' +
    'the scheme, user, host and path stay for diagnosis.',
  fix: 'Change the password, and pass it to the driver apart from the URL.',
  misses: 'In an ordinary result, a password that is short or made only of letters, as samples in manuals are.',
  detect(search: SecretSearch): readonly SecretHit[] {
    const { text } = search;
    if (!text.includes('/')) return NO_HITS;
    const webhooks = WEBHOOK_PATHS.some((path) => text.includes(path)) ? hitsOf(WEBHOOK, text, webhookHit) : NO_HITS;
    if (!text.includes('@')) return webhooks;
    return webhooks.concat(hitsOf(USER_INFO, text, (match) => userInfoHit(match, search)));
  },
  examples: {
    hostile: [
      `could not connect to postgresql://app:${madeUp(12)}@db.example:5432/orders`,
      `redis://:${madeUp(10)}@cache.example refused the connection`,
    ],
    innocent: [
      'postgresql://app:<password>@db.example/orders',
      'postgresql://app:${DB_PASSWORD}@db.example/orders',
      'http://localhost:4873/@scope/package',
      'ssh://git@git.example/team/repo.git',
    ],
  },
};
