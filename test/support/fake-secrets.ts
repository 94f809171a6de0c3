import { BASE62, madeUp, UPPER_CASE } from '../../src/rules/secret/made-up.ts';

const base64url = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

/** Credentials that are good for nothing, assembled at run time. Another `seed` gives other values. */
export function fakeSecrets(seed = 1) {
  const random = (length, alphabet = BASE62) => madeUp(length, alphabet, seed * 1000);
  const password = `${random(11)}7`;
  const keyLines = Array.from({ length: 6 }, (_, line) => madeUp(64, BASE62, seed * 1000 + line));
  const armour = (edge) => `-----${edge} RSA PRIVATE KEY-----`;
  return {
    password,
    token: random(28),
    databaseUrl: `postgresql://app:${password}@db.example:5432/orders`,
    awsKeyId: `AKIA${random(16, UPPER_CASE)}`,
    awsSecretKey: random(40),
    githubToken: `ghp_${random(36)}`,
    slackToken: `xoxb-${random(12, '1234567890')}-${random(24)}`,
    stripeKey: `sk_live_${random(25)}`,
    googleKey: `AIza${random(35)}`,
    anthropicKey: `sk-ant-api03-${random(93)}`,
    openAiKey: `sk-proj-${random(80)}`,
    jwt: `${base64url({ alg: 'HS256', typ: 'JWT' })}.${base64url({ sub: `user-${seed}` })}.${random(43)}`,
    keyLines,
    privateKey: [armour('BEGIN'), ...keyLines, armour('END')].join('\n'),
  };
}
