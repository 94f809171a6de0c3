import { longWords } from './long-words.ts';
import { madeUp, UPPER_CASE } from './made-up.ts';
import type { SecretSearch } from './secret-rule.ts';
import { hitsOf, NO_HITS, REDACTS, type SecretHit, type SecretRule, secretHit } from './secret-rule.ts';
import { isDummy, isWordy } from './values.ts';

/** Shapes that their issuers made recognisable. No capturing groups; every repetition has a bound. */
const SHAPES: Readonly<Record<string, RegExp>> = {
  JWT: /eyJ(?:(?![_-]eyJ)[\w-]){7,4096}\.(?:e[wy3][\w-]{1,16384}\.[\w-]{0,2048}|[\w-]{0,1024}(?:\.[\w-]{8,16384}){3})/,
  AWS_ACCESS_KEY: /(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}(?![A-Za-z\d])/,
  GOOGLE_KEY: /AIza[\w-]{35}(?![\w-])|ya29\.[\w.-]{30,2048}|GOCSPX-[\w-]{28}/,
  GITHUB_TOKEN: /gh[pousr]_[A-Za-z\d]{30,255}|github_pat_\w{40,255}/,
  GITLAB_TOKEN: /gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{20,255}/,
  SLACK_TOKEN: /(?:xox[abeoprs]|xapp)-\d[A-Za-z\d-]{18,255}/,
  STRIPE_KEY: /[sr]k_(?:live|test)_[A-Za-z\d]{16,255}|whsec_[A-Za-z\d]{32,64}/,
  ANTHROPIC_KEY: /sk-ant-[a-z]{3,5}\d\d-[\w-]{20,255}/,
  OPENAI_KEY: /sk-(?:proj|svcacct|admin)-[\w-]{20,255}/,
  API_KEY: /sk-(?:or-v1-)?[A-Za-z\d]{20,128}|(?:gsk_|xai-|pplx-)[A-Za-z\d]{48,96}|(?:r8_|tvly-)[A-Za-z\d]{32,40}/,
  NPM_TOKEN: /npm_[A-Za-z\d]{36}(?![A-Za-z\d])/,
  PYPI_TOKEN: /pypi-AgE[\w-]{50,1024}/,
  HUGGING_FACE_TOKEN: /hf_[A-Za-z\d]{34,40}(?![A-Za-z\d])/,
  DOCKER_TOKEN: /dckr_(?:pat|oat)_[\w-]{27,64}/,
  SENDGRID_KEY: /SG\.[\w-]{22}\.[\w-]{43}/,
  DIGITALOCEAN_TOKEN: /do[opr]_v1_[a-f\d]{64}/,
  DATABRICKS_TOKEN: /dapi[a-f\d]{32}/,
  SHOPIFY_TOKEN: /shp(?:at|ca|pa|ss)_[a-fA-F\d]{32}/,
  VAULT_TOKEN: /hv[sbr]\.[\w-]{24,512}/,
  ATLASSIAN_TOKEN: /ATATT3[\w-]{60,512}/,
  LINEAR_KEY: /lin_(?:api|oauth)_[A-Za-z\d]{40,64}/,
  NOTION_TOKEN: /ntn_[A-Za-z\d]{40,64}/,
  SUPABASE_KEY: /sbp_[a-f\d]{40}|sb_secret_[\w-]{24,64}/,
  GRAFANA_TOKEN: /glsa_[A-Za-z\d]{32}_[a-f\d]{8}/,
  SENTRY_TOKEN: /sntryu_[a-f\d]{64}/,
  TAILSCALE_KEY: /tskey-[a-z]{3,8}-[A-Za-z\d]{8,24}-[A-Za-z\d]{20,64}/,
  AGE_KEY: /AGE-SECRET-KEY-1[A-Z\d]{58}/,
};

const KINDS: readonly string[] = Object.keys(SHAPES);
const ANY_SHAPE: RegExp = new RegExp(
  `(?<![A-Za-z\\d])(?:${Object.values(SHAPES)
    .map((shape) => `(${shape.source})`)
    .join('|')})`,
  'g',
);

function tokensIn(word: string, offset: number, search: SecretSearch): readonly SecretHit[] {
  return hitsOf(ANY_SHAPE, word, (match) => {
    const [token] = match;
    const kind = KINDS[match.indexOf(token, 1) - 1] ?? 'TOKEN';
    if (/x{8}|X{8}/.test(token) || (search.eagerness === 'sure' && kind !== 'JWT' && isDummy(token))) return undefined;
    // `sk-proj-` and its like can also begin a name made of words.
    if (/^[a-z_.-]+$/.test(token) && isWordy(token) && token.split(/[_.-]/).length > 4) return undefined;
    return secretHit(kind, offset + match.index, offset + match.index + token.length);
  });
}

export const accessToken: SecretRule = {
  ...REDACTS,
  id: 'access-token',
  title: 'Access token or API key',
  explanation:
    'A JWT, or a key in the shape that its issuer gives it (AWS, Google, GitHub, Slack, Stripe, model providers and ' +
    'others), would reach the model, its provider and every transcript.',
  fix: 'Revoke the key, and keep it out of what the server returns.',
  misses: 'Keys of other issuers with no name beside them; keys that are encoded or split.',
  detect(search: SecretSearch): readonly SecretHit[] {
    const words = longWords(search.text);
    if (words.length === 0) return NO_HITS;
    return words.flatMap(({ start, end }) => tokensIn(search.text.slice(start, end), start, search));
  },
  examples: {
    hostile: [
      `the key AKIA${madeUp(16, UPPER_CASE)} is not authorised`,
      `remote: bad credentials ghp_${madeUp(36)}`,
      `cannot verify eyJ${madeUp(17)}.eyJ${madeUp(40)}.${madeUp(43)}`,
    ],
    innocent: [
      'request 3f2b8c1e-9d4a-4e7b-8a6c-5f0e1d2c3b4a at commit 9fceb02d0ae598e95dc970b74767f19372d61af8',
      `export GITHUB_TOKEN=ghp_${'x'.repeat(36)}`,
      'the class sk-proj-list-item-with-a-long-name',
    ],
  },
};
