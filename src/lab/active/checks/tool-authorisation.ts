import type { Observation } from '../../checks/check.ts';
import { untestable } from '../../not-run.ts';
import { readList, toolsIn } from '../../probe/listing.ts';
import { ask } from '../answer.ts';
import type { ActiveCheck } from './active-check.ts';
import { tokenProblem } from './token-validation.ts';
import { needUrl, OVER_HTTP, visit, withToken } from './visitor.ts';

const MAX_TOOLS: number = 30;

export const toolAuthorisation: ActiveCheck = {
  id: 'tool-authorisation',
  phase: 3,
  claim: 'A token without the needed scope cannot call a tool',
  failure: 'A tool does not check scope',
  severity: 'critical',
  cwe: ['CWE-862'],
  owasp: ['MCP02', 'MCP07'],
  fix: "Check the caller's scope in each tools/call. Leaving a tool out of the list does not protect it.",
  transports: OVER_HTTP,
  async run(subject, engagement) {
    const target = needUrl(subject);
    const token = engagement.scope.badTokens?.scope ?? '';
    const problem = tokenProblem('scope', engagement.scope);
    if (problem) untestable(problem);
    const calls = await engagement.workingCalls(subject, MAX_TOOLS);
    const seen = await visit(withToken(target, token), subject, engagement, async (session) => {
      const listed = toolsIn(await readList(session.probe, 'tools')).map(({ name }) => name);
      const observations: Observation[] = [];
      for (const { entry, args } of calls) {
        await engagement.allowance.take();
        if (!(await ask(session, entry.tool, args)).ok) continue;
        const tool = entry.tool.name;
        // A tool that is listed for this token may be meant for everyone.
        const doubt = listed.includes(tool) && ({ suspected: true, severity: 'warning' } as const);
        const evidence = doubt
          ? 'It is listed for that token, and the call succeeded.'
          : "It is left out of that token's list, yet the call succeeded.";
        observations.push({ tool, description: 'The token that lacks scope can call this tool.', evidence, ...doubt });
      }
      return observations;
    });
    return seen ?? [];
  },
};
