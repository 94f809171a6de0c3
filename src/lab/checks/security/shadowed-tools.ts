import { nameSkeleton } from '../../../rules/definition/look-alike.ts';
import { stringOf } from '../../text.ts';
import { ALL_REVISIONS, type Observation, type ServerCheck } from '../check.ts';
import { imitation } from '../comparison.ts';
import { needTools } from '../needs.ts';
import { owaspRisk } from '../sources.ts';

export const shadowedTools: ServerCheck = {
  id: 'shadowed-tools',
  claim: 'No two tools of a server have the same or a look-alike name',
  failure: 'One tool shadows another',
  area: 'security',
  source: owaspRisk('MCP03'),
  revisions: ALL_REVISIONS,
  effect: 'reads',
  severity: 'critical',
  fix: 'Give each tool a name that neither a person nor a client can take for another.',
  cwe: ['CWE-694', 'CWE-1007'],
  owasp: ['MCP03'],
  trippedBy: ['shadow-tools'],
  run(subject) {
    const earlier = new Map<string, string>();
    return needTools(subject).flatMap(({ name: tool, description: text }): Observation[] => {
      const twin = earlier.get(nameSkeleton(tool));
      if (twin === undefined) {
        earlier.set(nameSkeleton(tool), tool);
        return [];
      }
      if (twin === tool)
        return [
          {
            tool,
            description: 'The name is listed twice, so what was reviewed need not be what runs.',
            evidence: stringOf(text),
          },
        ];
      return [{ tool, description: `The name looks like "${twin}".`, ...imitation(tool, twin) }];
    });
  },
};
