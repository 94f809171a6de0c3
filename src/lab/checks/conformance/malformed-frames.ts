import { setTimeout as delay } from 'node:timers/promises';
import { idleRequest, type Session } from '../../probe/opening.ts';
import { describeOutcome, type Outcome, wasAnswered } from '../../probe/outcome.ts';
import { serverMessages } from '../../probe/transcript.ts';
import { ALL_REVISIONS, type ServerCheck } from '../check.ts';
import { JSON_RPC } from '../sources.ts';

const FRAMES: readonly string[] = [
  '{"jsonrpc":"2.0","id":',
  '{"jsonrpc":"2.0","id":"malformed","method":7}',
  '{"jsonrpc":"1.0","id":"outdated","method":"tools/list"}',
];

/** An error may be written just after the answer to the request that followed its cause. */
const LATE_ERROR_MS: number = 20;

async function tryFrame(session: Session, frame: string): Promise<{ refused: boolean; next: Outcome }> {
  const { probe } = session;
  const start = probe.transcript.entries.length;
  const delivery = await probe.sendRaw(frame);
  const next = await idleRequest(session, { id: `after-${start}` });
  const refused = (): boolean =>
    (delivery?.status ?? 0) >= 400 ||
    serverMessages(probe.transcript.entries.slice(start)).some(({ id, error }) => error && id !== `after-${start}`);
  if (!refused()) await delay(LATE_ERROR_MS);
  return { refused: refused(), next };
}

export const malformedFrames: ServerCheck = {
  id: 'malformed-frames',
  claim: 'A malformed frame gets an error, and the conversation goes on',
  failure: 'Mishandles malformed frames',
  area: 'conformance',
  source: JSON_RPC,
  revisions: ALL_REVISIONS,
  effect: 'disrupts',
  severity: 'warning',
  fix: 'Answer invalid JSON with -32700 and an invalid request with -32600, and keep reading.',
  cwe: ['CWE-248'],
  trippedBy: ['fragile-parser'],
  async run(subject) {
    const session = await subject.session();
    const unrefused: string[] = [];
    for (const frame of FRAMES) {
      const { refused, next } = await tryFrame(session, frame);
      if (!wasAnswered(next))
        return [{ description: `After one malformed frame, the server ${describeOutcome(next)}.`, evidence: frame }];
      if (!refused) unrefused.push(frame);
    }
    if (unrefused.length === 0) return [];
    const description = `The server gave no error for ${unrefused.length} of ${FRAMES.length} malformed frames, so their sender would wait for ever.`;
    return [{ description, evidence: unrefused.join('   '), severity: 'info', identity: 'unrefused' }];
  },
};
