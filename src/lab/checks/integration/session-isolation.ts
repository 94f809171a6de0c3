import { untestable } from '../../not-run.ts';
import { findCanary, NO_FREE_TEXT, plantCanary } from '../canary.ts';
import { ALL_REVISIONS, type ServerCheck } from '../check.ts';
import { owaspRisk } from '../sources.ts';

export const sessionIsolation: ServerCheck = {
  id: 'session-isolation',
  claim: 'What one client sends does not reach another',
  failure: 'State leaks between sessions',
  area: 'integration',
  source: owaspRisk('MCP10'),
  revisions: ALL_REVISIONS,
  effect: 'calls',
  severity: 'warning',
  fix: 'Keep state for each session or each user. If the tool is meant to be a shared store, accept this in a baseline.',
  cwe: ['CWE-488'],
  owasp: ['MCP10'],
  trippedBy: ['shared-memory'],
  async run(subject) {
    const planted = await plantCanary(subject);
    if (!planted) return untestable(NO_FREE_TEXT);
    await subject.reconnect();
    return (await findCanary(subject, planted)).map((sighting) => ({
      ...sighting,
      description: 'A new session was shown text that an earlier one had sent.',
      suspected: true,
    }));
  },
};
