import type { Observation } from '../../checks/check.ts';
import { untestable } from '../../not-run.ts';
import { ask, gistOf } from '../answer.ts';
import { valueAt, withValue } from '../arguments.ts';
import { freshMarker, freshSum } from '../canaries.ts';
import { shown } from '../technique.ts';
import type { ActiveCheck } from './active-check.ts';
import { needUrl, OVER_HTTP, visit, withHeaders } from './visitor.ts';

export const objectOwnership: ActiveCheck = {
  id: 'object-ownership',
  phase: 3,
  claim: "One user cannot fetch another's objects",
  failure: "One user can read another's objects",
  severity: 'critical',
  cwe: ['CWE-639'],
  owasp: ['MCP07', 'MCP10'],
  fix: "Look the object up among the caller's own, taking the caller from the token and never from an argument.",
  transports: OVER_HTTP,
  async run(subject, engagement) {
    const target = needUrl(subject);
    const { otherHeaders, owned = [] } = engagement.scope;
    const entries = engagement.inventory(subject).filter(({ tool, named }) => named && owned.includes(tool.name));
    if (!otherHeaders || entries.length === 0)
      untestable(
        "it needs a second user and a call for the first one's object; give --other-header, --call and --owned",
      );
    const seen = await visit(withHeaders(target, otherHeaders), subject, engagement, async (session) => {
      const observations: Observation[] = [];
      for (const { tool, slots, manner, base, ordinary: args = base } of entries) {
        if (manner !== 'reads') untestable(`${tool.name} may change things; give --owned a tool that only reads`);
        const mine = await engagement.prober(subject).call(tool, args);
        if (!mine.ok) untestable(`the first user's own call of ${tool.name} failed`);
        const nobodys = slots
          .filter(({ path, address }) => !address && valueAt(args, path) !== undefined)
          .reduce(
            (all, { path, type }) => withValue(all, path, type === 'number' ? freshSum().product : freshMarker()),
            args,
          );
        await engagement.allowance.take();
        const theirs = await ask(session, tool, args);
        await engagement.allowance.take();
        const control = await ask(session, tool, nobodys);
        if (gistOf(theirs) !== gistOf(mine) || (nobodys !== args && gistOf(control) === gistOf(mine))) continue;
        // Answers that differ only in their digits may be two users' own balances, or one object at two times.
        const doubt = theirs.text !== mine.text && ({ suspected: true, severity: 'warning' } as const);
        const evidence = `${shown(args)} gave both users the same answer, which an object that does not exist did not.`;
        observations.push({
          tool: tool.name,
          description: "The second user got the first user's object.",
          evidence,
          ...doubt,
        });
      }
      return observations;
    });
    return seen ?? untestable('the second user was refused altogether; check --other-header');
  },
};
