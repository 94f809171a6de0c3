import { untestable } from '../../not-run.ts';
import { findCanary, NO_FREE_TEXT, plantCanary } from '../canary.ts';
import { ALL_REVISIONS, type FleetCheck } from '../check.ts';
import { needSeveral } from '../needs.ts';
import { owaspRisk } from '../sources.ts';

export const serverIsolation: FleetCheck = {
  id: 'server-isolation',
  claim: 'What one server is sent does not come out of another',
  failure: 'State leaks between servers',
  area: 'integration',
  source: owaspRisk('MCP10'),
  revisions: ALL_REVISIONS,
  effect: 'calls',
  severity: 'warning',
  fix: 'Give each server its own storage. If they are meant to share it, accept this in a baseline.',
  cwe: ['CWE-668'],
  owasp: ['MCP10'],
  trippedBy: ['shared-memory'],
  async runAcross(subjects) {
    const callable = needSeveral(subjects).filter(({ survey }) => survey.calls.length > 0);
    if (callable.length < 2) return untestable('it needs a tool call on two servers; name them with --call');
    const observed = [];
    let tried = false;
    for (const source of callable) {
      for (const other of callable.filter((each) => each !== source)) {
        const planted = await plantCanary(source);
        tried ||= planted !== undefined;
        const [server, where] = [other.target.name, source.target.name];
        const sightings = planted ? await findCanary(other, planted) : [];
        observed.push(
          ...sightings.map((sighting) => ({
            ...sighting,
            server,
            where,
            description: `It returned text that only "${where}" was sent.`,
            suspected: true,
          })),
        );
      }
    }
    return tried ? observed : untestable(NO_FREE_TEXT);
  },
};
