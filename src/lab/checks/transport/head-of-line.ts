import { setTimeout as delay } from 'node:timers/promises';
import { untestable } from '../../not-run.ts';
import { callTool, idleRequest } from '../../probe/opening.ts';
import { wasAnswered } from '../../probe/outcome.ts';
import { ALL_REVISIONS, type ServerCheck } from '../check.ts';
import { needSlowCall } from '../needs.ts';
import { specification } from '../sources.ts';

export const headOfLine: ServerCheck = {
  id: 'head-of-line',
  claim: 'A slow call does not hold up other requests',
  failure: 'One slow call blocks the server',
  area: 'transport',
  source: specification('Ping', 'basic/utilities/ping'),
  revisions: ALL_REVISIONS,
  effect: 'calls',
  severity: 'warning',
  fix: 'Run tools without blocking the loop that reads requests. A client that cannot ping or cancel takes the server for dead.',
  trippedBy: ['one-at-a-time'],
  async run(subject) {
    const {
      tool,
      args,
      outcome: { ms },
    } = needSlowCall(subject);
    const session = await subject.session();
    const slow = callTool(session, tool, args);
    await delay(ms / 8);
    const idle = idleRequest(session);
    const first = await Promise.race([slow, idle]);
    const [call, other] = await Promise.all([slow, idle]);
    if (first === other && wasAnswered(other)) return [];
    if (call.ms < ms / 2) return untestable('the call was not slow the second time');
    return [
      {
        tool: tool.name,
        description: `${other.method} was not answered until the call had finished.`,
        evidence: `${other.method} took ${Math.round(other.ms)} ms`,
      },
    ];
  },
};
