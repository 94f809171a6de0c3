import type { Finding } from '../report/model.ts';
import { LOGGED_CREDENTIAL } from './checks/audit-trail.ts';
import { SESSION_MISUSES } from './checks/credential-replay.ts';

/** What a policy does about a finding that is not a flaw in one handler. */
export type Measure = 'keys' | 'scopes' | 'owners' | 'resources' | 'audit' | 'chain' | 'withdrawal' | 'built-in';

/** A measure, or why only a change to the server will do. */
export type Cover =
  { readonly by: Measure; readonly serverOnly?: undefined } | { readonly serverOnly: string; readonly by?: undefined };

const BEHIND_SERVE: string =
  'This holds under "gatehouse serve", once nothing else can reach the server\'s own port. Every key reaches the server with your one credential.';

/** What each measure does and what it costs, for the fix plan. */
export const MEASURE_TEXTS: Readonly<Record<Measure, string>> = {
  keys: `The gateway admits only its own keys, and no foreign web page. ${BEHIND_SERVE}`,
  scopes: `A key needs a scope to use the server. ${BEHIND_SERVE}`,
  owners: `A key may ask only for the objects that its claims list; the gateway cannot look an owner up, so you must keep those lists. ${BEHIND_SERVE}`,
  resources: 'A resource must be listed, or fill a template with a path that only descends. Links are not followed.',
  audit: 'The gateway records each call through it, and refuses calls while it cannot.',
  chain: 'The constraints on its two tools break the chain.',
  withdrawal: 'The tool is left out, and cannot be used until it is mended.',
  'built-in': "The gateway's default rules apply.",
};

const IN_THE_OWN_SOCKET: string = "a gateway does not change how the server's own port behaves";

const COVERS: Readonly<Record<string, Cover>> = {
  'anonymous-access': { by: 'keys' },
  'cross-origin-reads': { by: 'keys' },
  'http-origin': { by: 'keys' },
  'token-validation': { by: 'keys' },
  'credential-replay': { by: 'keys' },
  'tool-authorisation': { by: 'scopes' },
  'object-ownership': { by: 'owners' },
  'resource-escape': { by: 'resources' },
  'audit-trail': { by: 'audit' },
  'tool-chains': { by: 'chain' },
  'tool-definitions': { by: 'withdrawal' },
  'credential-parameters': { by: 'withdrawal' },
  'shadowed-tools': { by: 'withdrawal' },
  'stable-definitions': { by: 'built-in' },
  'templated-content': { by: 'built-in' },
  'server-texts': { by: 'built-in' },
  'tool-results': { by: 'built-in' },
  'leaked-secrets': { by: 'built-in' },
  'unasked-requests': { by: 'built-in' },
  'schema-tricks': { serverOnly: 'the gateway passes a schema on as it is' },
  'listening-address': { serverOnly: `${IN_THE_OWN_SOCKET}; rebind it or use a firewall` },
  'transport-encryption': { serverOnly: `${IN_THE_OWN_SOCKET}, and its own traffic takes the same way` },
  'post-quantum': {
    serverOnly: `${IN_THE_OWN_SOCKET}; if the server has the hybrid, "tls.postQuantum: require" makes the gateway insist on it`,
  },
};

/** The checks, other than those of handlers, whose findings can be replayed. */
export const REPLAYED_CHECKS: readonly string[] = Object.keys(COVERS);

export function coverOf({ check, where }: Pick<Finding, 'check' | 'where'>): Cover | undefined {
  if (check === 'audit-trail' && where === LOGGED_CREDENTIAL)
    return { serverOnly: 'the server needs the credential, and writes its own log' };
  if (check === 'credential-replay' && !Object.values<string | undefined>(SESSION_MISUSES).includes(where))
    return { serverOnly: 'the gateway does not know which one-time proofs the server has seen' };
  return Object.hasOwn(COVERS, check) ? COVERS[check] : undefined;
}

/** Whether the measure lies in the gateway's HTTP front, which `wrap` does not have. */
export function needsServe(measure: Measure | undefined): boolean {
  return measure === 'keys' || measure === 'scopes' || measure === 'owners';
}

export function confirmedUnder(measure: Measure, findings: readonly Finding[]): Finding[] {
  return findings.filter((finding) => finding.status === 'confirmed' && coverOf(finding)?.by === measure);
}
