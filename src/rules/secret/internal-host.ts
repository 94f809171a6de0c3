import type { SecretSearch } from './secret-rule.ts';
import { hitsOf, NO_HITS, REDACTS, type SecretHit, type SecretRule, secretHit } from './secret-rule.ts';

const START: string = String.raw`(?:(?<![\w.\\-])|(?<=\\[nrt]))`;
const PRIVATE_DOMAIN: string = String.raw`(?:[a-z\d][a-z\d-]{0,62}\.){1,8}(?:internal|local|localdomain|lan|corp|intranet|home\.arpa|svc|consul|rds\.amazonaws\.com)`;
const PRIVATE_IPV4: string = String.raw`(?:10\.\d{1,3}|172\.(?:1[6-9]|2\d|3[01])|192\.168|169\.254|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\.\d{1,3}\.\d{1,3}`;
const PRIVATE_IPV6: string = String.raw`(?:f[cd][\da-f]{2}|fe80):[\da-f]{0,4}:[\da-f:]{1,30}`;
/** A name without a dot is a host only where a URL or a resolver's error says so. */
const SINGLE_LABEL: string = String.raw`(?<=:\/\/|:\/\/[^\s/@]{1,300}@|ENOTFOUND |EAI_AGAIN |host(?:name)?=)(?!localhost)[a-z][\w-]{0,62}(?!:[^\s/@]{0,256}@|@)`;

const HOSTS: RegExp = new RegExp(
  String.raw`${START}(?:${PRIVATE_DOMAIN}|${PRIVATE_IPV4}|${PRIVATE_IPV6}|${SINGLE_LABEL})(?![\w(-]|\.\w)`,
  'gi',
);

export const internalHost: SecretRule = {
  ...REDACTS,
  severity: 'warning',
  id: 'internal-host',
  title: 'Internal host name or address',
  explanation:
    'Error text maps a private network for a caller outside it. Applies only where hiding internal hosts is switched on.',
  fix: 'Log the host on the server, and give the caller an error without it.',
  misses: 'Internal hosts under a public domain, and names without a dot outside a URL.',
  detect({ text, eagerness }: SecretSearch): readonly SecretHit[] {
    if (eagerness === 'sure') return NO_HITS;
    return hitsOf(HOSTS, text, ({ index, 0: host }) => ({
      ...secretHit('HOST', index, index + host.length),
      reason: 'it names an internal host',
    }));
  },
  examples: {
    hostile: [
      'connect ECONNREFUSED 10.2.0.17:5432',
      'no route to db-1.prod.internal',
      'GET http://billing:8080/ failed',
    ],
    innocent: ['see https://docs.example.com/errors', 'cannot read .env.local', 'needs version 10.2.0'],
  },
};
