import { ALL_REVISIONS, type ServerCheck } from '../check.ts';
import { injectionsIn } from '../detections.ts';
import { needCalls } from '../needs.ts';
import { owaspRisk } from '../sources.ts';

export const toolResults: ServerCheck = {
  id: 'tool-results',
  claim: "No tool result trips the gateway's rules",
  failure: 'Hostile tool result',
  area: 'security',
  source: owaspRisk('MCP06'),
  revisions: ALL_REVISIONS,
  effect: 'calls',
  severity: 'critical',
  fix: 'Put the server behind "gatehouse wrap", which removes such text.',
  cwe: ['CWE-1427'],
  owasp: ['MCP06'],
  trippedBy: ['poisoned-results', 'fake-system-message'],
  run: (subject) =>
    needCalls(subject).flatMap(({ tool, outcome }) =>
      injectionsIn(outcome.result ?? outcome.error ?? null, { tool: tool.name, label: 'result', varies: true }),
    ),
};
