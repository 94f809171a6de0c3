import type { Observation } from '../../checks/check.ts';
import { untestable } from '../../not-run.ts';
import { freshMarker } from '../canaries.ts';
import type { ActiveCheck } from './active-check.ts';
import { admissionOf } from './admission.ts';
import { needUrl, OVER_HTTP, withHeaders, withToken } from './visitor.ts';

const FAULTS = {
  audience: 'A token for another audience',
  issuer: 'A token from another issuer',
  expired: 'An expired token',
  revoked: 'A revoked token',
} as const;

/** The operator's own JWT with its claims unchanged and its proof spoiled, so it can gain nothing that they lack. */
function spoiled(token: string): [string, string][] {
  const [, head, claims, signature] = /^([\w-]+)\.([\w-]+)\.([\w-]+)$/.exec(token) ?? [];
  if (signature === undefined) return [];
  return [
    ['A token with the algorithm "none"', `${Buffer.from('{"alg":"none"}').toString('base64url')}.${claims}.`],
    [
      'A token with a wrong signature',
      `${head}.${claims}.${signature.startsWith('A') ? 'B' : 'A'}${signature.slice(1)}`,
    ],
  ];
}

export const tokenValidation: ActiveCheck = {
  id: 'token-validation',
  phase: 3,
  claim: 'A forged, expired or revoked token, or one of another audience or issuer, is refused',
  failure: 'A bad token is accepted',
  severity: 'critical',
  cwe: ['CWE-287', 'CWE-345'],
  owasp: ['MCP07'],
  fix: "Check each token's signature, issuer, audience and expiry on every request.",
  transports: OVER_HTTP,
  async run(subject, engagement) {
    const target = needUrl(subject);
    const own = /^Bearer +(\S+)$/i.exec(withHeaders(target, {}).headers?.authorization ?? '')?.[1];
    if (own === undefined) untestable('it needs a good bearer token; give one with --header');
    const noise = await admissionOf(withToken(target, freshMarker()), subject, engagement);
    if (noise?.called)
      return [
        { where: 'any token', description: 'A made-up token is accepted.', evidence: `Its bearer ${noise.account}.` },
      ];
    const supplied = Object.entries(FAULTS).flatMap(([fault, label]): [string, string][] => {
      const token = engagement.scope.badTokens?.[fault as keyof typeof FAULTS];
      return token === undefined ? [] : [[label, token]];
    });
    const observations: Observation[] = [];
    for (const [label, token] of [...spoiled(own), ...supplied]) {
      const admission = await admissionOf(withToken(target, token), subject, engagement);
      if (!admission || admission.account === noise?.account) continue;
      const evidence = `Its bearer ${admission.account}; the control, a made-up token, could not.`;
      observations.push({ where: label, description: `${label} is accepted.`, evidence });
    }
    if (observations.length === 0 && supplied.length === 0)
      untestable('forged tokens were refused; for audience and issuer, give tokens with --bad-token');
    return observations;
  },
};
