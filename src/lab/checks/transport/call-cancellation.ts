import { setTimeout as delay } from 'node:timers/promises';
import { untestable } from '../../not-run.ts';
import { callTool, idleRequest } from '../../probe/opening.ts';
import { evidenceOf, succeeded, wasAnswered } from '../../probe/outcome.ts';
import { ALL_REVISIONS, type ServerCheck } from '../check.ts';
import { needSlowCall } from '../needs.ts';
import { specification } from '../sources.ts';

const ID: string = 'to-be-cancelled';

export const callCancellation: ServerCheck = {
  id: 'call-cancellation',
  claim: 'A cancelled call gets no result, and the conversation goes on',
  failure: 'Mishandles cancellation',
  area: 'transport',
  source: specification('Cancellation', 'basic/utilities/cancellation'),
  revisions: ALL_REVISIONS,
  effect: 'calls',
  severity: 'warning',
  fix: 'Stop the work when a call is cancelled, and send no result for it.',
  trippedBy: ['ignored-cancellation'],
  async run(subject) {
    const {
      tool,
      args,
      outcome: { ms },
    } = needSlowCall(subject);
    const session = await subject.session();
    const { probe, era } = session;
    const stream = new AbortController();
    const call = callTool(session, tool, args, { id: ID, patienceMs: ms * 1.5, signal: stream.signal });
    if (await Promise.race([call, delay(ms / 8)])) return untestable('the call was not slow the second time');
    if (era === 'modern' && probe.wire.transport === 'http') stream.abort();
    else await probe.notify('notifications/cancelled', { requestId: ID, reason: 'A test of cancellation' });
    const [cancelled, next] = [await call, await idleRequest(session)];
    stream.abort();
    if (!wasAnswered(next))
      return [
        { tool: tool.name, description: 'The server did not survive a cancellation.', evidence: evidenceOf(next) },
      ];
    if (!succeeded(cancelled)) return [];
    return [
      {
        tool: tool.name,
        description: 'A cancelled call ran to its end and was answered.',
        evidence: evidenceOf(cancelled),
        severity: 'info',
        identity: 'answered',
      },
    ];
  },
};
