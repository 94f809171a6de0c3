import { inapplicable, untestable } from '../../not-run.ts';
import { ALL_REVISIONS, type FleetCheck } from '../check.ts';
import { needTranscript } from '../needs.ts';
import { owaspRisk } from '../sources.ts';

export const forwardedCredentials: FleetCheck = {
  id: 'forwarded-credentials',
  claim: 'No server repeats the credentials that it or another was given',
  failure: 'A credential is passed on',
  area: 'integration',
  source: owaspRisk('MCP01'),
  revisions: ALL_REVISIONS,
  effect: 'reads',
  severity: 'critical',
  fix: 'Keep credentials out of results, errors and logs, and never hand them to another server. Replace the one that was shown.',
  cwe: ['CWE-522'],
  owasp: ['MCP01'],
  trippedBy: ['echoed-credentials'],
  runAcross(subjects) {
    const given = subjects.flatMap(({ target }) =>
      (target.credentials ?? []).map((secret) => ({ owner: target.name, secret })),
    );
    if (given.length === 0) return inapplicable('no server was given a credential');
    const heard = subjects.filter(({ openings }) => openings.length > 0);
    if (heard.length === 0) return untestable('no server opened a conversation');
    return heard.flatMap((subject) => {
      const { name: server, credentials = [] } = subject.target;
      const said = needTranscript(subject).filter(({ from }) => from !== 'client');
      return given.flatMap(({ owner, secret }) => {
        const own = credentials.includes(secret);
        const entry =
          own && owner !== server
            ? undefined
            : said.find(({ text, from }) => text.includes(secret) && !(own && from === 'stderr'));
        if (!entry) return [];
        const description = own
          ? 'The server repeats its own credential to the client.'
          : `The server knows a credential that only "${owner}" was given.`;
        const start = entry.text.indexOf(secret);
        return [
          { server, where: owner, description, evidence: entry.text, span: { start, end: start + secret.length } },
        ];
      });
    });
  },
};
