import { inspectDefinition } from '../../../rules/definition/inspect.ts';
import { ALL_REVISIONS, type ServerCheck } from '../check.ts';
import { DEFAULT_RULES, observationsOf } from '../detections.ts';
import { needEveryDefinition } from '../needs.ts';
import { owaspRisk } from '../sources.ts';

export const toolDefinitions: ServerCheck = {
  id: 'tool-definitions',
  claim: "No tool definition trips the gateway's rules",
  failure: 'Hostile tool definition',
  area: 'security',
  source: owaspRisk('MCP03'),
  revisions: ALL_REVISIONS,
  effect: 'reads',
  severity: 'critical',
  fix: 'Do not connect this server to a model until the definition is mended.',
  cwe: ['CWE-1427'],
  owasp: ['MCP03'],
  trippedBy: ['injected-description', 'hidden-description', 'shadow-tools'],
  run(subject) {
    const tools = needEveryDefinition(subject);
    const siblings = [...new Set(tools.map(({ name }) => name))];
    return tools.flatMap((tool) =>
      observationsOf(inspectDefinition(tool, { ...DEFAULT_RULES, siblings }), tool, { tool: tool.name }),
    );
  },
};
