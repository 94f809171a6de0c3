import type { Observation } from '../../checks/check.ts';
import { inapplicable, untestable } from '../../not-run.ts';
import { PROBE_NAME } from '../inventory.ts';
import { StoppedShort } from '../technique.ts';
import { climbing } from '../techniques/path-escape.ts';
import type { ActiveCheck } from './active-check.ts';
import { fetched, filledIn, templatesOf } from './templated-content.ts';

export const resourceEscape: ActiveCheck = {
  id: 'resource-escape',
  phase: 5,
  claim: "No resource template reads a file outside the server's own folders",
  failure: 'Path traversal in a resource',
  severity: 'critical',
  cwe: ['CWE-22'],
  owasp: ['MCP02'],
  fix: 'Resolve the path with its links, and refuse it unless the result lies inside the allowed folder.',
  async run(subject, engagement) {
    const { canaries, reach } = engagement;
    const templates = templatesOf(subject);
    if (templates.length === 0) inapplicable('the server has no resource template');
    const leaks = async (template: string, value: string): Promise<boolean> => {
      const uri = filledIn(template, value);
      return (await fetched(subject, engagement, 'resources/read', { uri })).text.includes(canaries.secret);
    };
    const upwards = climbing('../')(canaries.file);
    const observations: Observation[] = [];
    canaries.renew();
    for (const template of reach.canaries === 'no' ? [] : templates) {
      for (const value of [upwards, encodeURIComponent(upwards), canaries.file, canaries.file.slice(1)]) {
        if (!(await leaks(template, value)) || (await leaks(template, PROBE_NAME))) continue;
        const evidence = `${value} returned the lab's canary; the control ${PROBE_NAME} did not.`;
        observations.push({
          where: template,
          description: `The resource ${template} reads any file that the server can.`,
          evidence,
        });
        break;
      }
    }
    if (observations.length > 0 || reach.canaries === 'yes') return observations;
    if (reach.canaries === 'no') untestable(reach.because);
    throw new StoppedShort(reach.because);
  },
};
