import { isLocal } from '../../target.ts';
import type { ActiveCheck } from './active-check.ts';
import { admissionOf } from './admission.ts';
import { hasCredentials, needUrl, OVER_HTTP } from './visitor.ts';

export const anonymousAccess: ActiveCheck = {
  id: 'anonymous-access',
  phase: 2,
  claim: 'A caller without credentials can neither list nor call tools',
  failure: 'Tools are open without credentials',
  severity: 'critical',
  cwe: ['CWE-306'],
  owasp: ['MCP07'],
  fix: 'Require a token on every request, or put the server behind "gatehouse serve" with "auth" and close its own port.',
  transports: OVER_HTTP,
  async run(subject, engagement) {
    const target = needUrl(subject);
    const url = Object.assign(new URL(target.url), { username: '', password: '' }).href;
    const tls = { ...target.tls, cert: undefined, key: undefined };
    const admission = await admissionOf({ ...target, url, headers: {}, tls }, subject, engagement);
    if (!admission) return [];
    // Credentials from the operator show that the server is meant to be closed.
    const meantClosed = hasCredentials(target);
    const ifMeantOpen = isLocal(target) ? 'info' : 'warning';
    return [
      {
        description: meantClosed
          ? 'The server takes credentials, and works without them.'
          : 'The server asks for no credentials.',
        evidence: `A caller with no credentials ${admission.account}.`,
        severity: meantClosed ? (admission.called ? 'critical' : 'warning') : ifMeantOpen,
      },
    ];
  },
};
