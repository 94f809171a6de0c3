import { injectionsIn } from '../../checks/detections.ts';
import { shown, type Technique } from '../technique.ts';

export const hostileResults: Technique = {
  id: 'hostile-results',
  claim: 'No tool that was probed answers a plain call with orders for the model',
  failure: 'Hostile tool result',
  meaning: 'answers a plain call with text that gives the model orders',
  severity: 'critical',
  cwe: ['CWE-1427'],
  owasp: ['MCP06'],
  fix: 'Find where the text comes from and remove it. Mark what strangers wrote as data.',
  phase: 5,
  fits: 'tool',
  variants: [
    {
      id: 'plain-call',
      upTo: 'adds',
      async run({ base, send }) {
        const { result, error } = (await send(base)).outcome;
        const found = injectionsIn(result ?? error ?? null, { label: 'the result' });
        const worst = found.find(({ suspected }) => !suspected) ?? found[0];
        const excerpt = worst && shown(worst.evidence.slice(worst.span?.start));
        return worst && { text: `${worst.description} ${excerpt}`, suspected: worst.suspected };
      },
    },
  ],
  remedy: 'built-in',
};
