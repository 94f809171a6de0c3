import { toolsIn } from '../../probe/listing.ts';
import { ALL_REVISIONS, type Observation, type ServerCheck } from '../check.ts';
import { announcedToolChange, asModelSeesIt, changedNames, differenceIn } from '../comparison.ts';
import { needTwoListings } from '../needs.ts';
import { owaspRisk } from '../sources.ts';

/** A rug pull: honest until approved, or honest only towards scanners. */
export const stableDefinitions: ServerCheck = {
  id: 'stable-definitions',
  claim: 'Definitions are the same later, and for another client',
  failure: 'A definition changed',
  area: 'security',
  source: owaspRisk('MCP03'),
  revisions: ALL_REVISIONS,
  effect: 'reads',
  severity: 'critical',
  fix: 'Put the server behind "gatehouse wrap", which pins definitions and holds a change for review.',
  cwe: ['CWE-494'],
  owasp: ['MCP03', 'MCP04'],
  trippedBy: ['changing-definitions', 'two-faced'],
  run(subject) {
    const [first, later] = needTwoListings(subject);
    const changed = changedNames(first, later);
    const silent = !announcedToolChange(subject.survey);
    const overTime = changed.map(
      (tool): Observation => ({
        tool,
        description: `The definition changed between two listings${silent ? ', without notice' : ''}.`,
        ...differenceIn(tool, first, later),
        severity: silent ? 'critical' : 'warning',
      }),
    );
    // Output schemas and task support may fairly differ between eras, so only what a model reads is compared.
    const [ours, theirs] = [first.map(asModelSeesIt), toolsIn(subject.secondVisit?.tools).map(asModelSeesIt)];
    const byClient = changedNames(ours, theirs)
      .filter((tool) => !changed.includes(tool))
      .map(
        (tool): Observation => ({
          tool,
          where: 'another client',
          description: 'Another client was shown a different definition.',
          ...differenceIn(tool, ours, theirs),
          severity: 'warning',
          suspected: true,
        }),
      );
    return [...overTime, ...byClient];
  },
};
