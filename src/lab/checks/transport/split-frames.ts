import { inapplicable } from '../../not-run.ts';
import { idleRequest } from '../../probe/opening.ts';
import { evidenceOf, wasAnswered } from '../../probe/outcome.ts';
import { StdioWire } from '../../probe/stdio-wire.ts';
import { ALL_REVISIONS, type ServerCheck } from '../check.ts';
import { specification } from '../sources.ts';

const ID: string = 'é日本🎉';

export const splitFrames: ServerCheck = {
  id: 'split-frames',
  claim: 'A frame that arrives in pieces, cut inside its characters, is read whole',
  failure: 'Corrupts text that arrives in pieces',
  area: 'transport',
  source: specification('Transports, stdio', 'basic/transports'),
  revisions: ALL_REVISIONS,
  transports: ['stdio'],
  effect: 'reads',
  severity: 'warning',
  fix: 'Collect bytes up to the newline, and only then decode them as UTF-8.',
  trippedBy: ['mangled-text'],
  async run(subject) {
    const session = await subject.session();
    const { wire } = session.probe;
    if (!(wire instanceof StdioWire)) return inapplicable('it holds only for stdio');
    const outcome = await idleRequest(session, { id: ID, write: (frame) => void wire.trickle(frame) });
    return wasAnswered(outcome)
      ? []
      : [
          {
            description: `A request with the id "${ID}", sent in pieces, got no answer under that id.`,
            evidence: evidenceOf(outcome),
          },
        ];
  },
};
