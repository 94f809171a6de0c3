import { counted } from '../../text.ts';
import { ALL_REVISIONS, type ServerCheck } from '../check.ts';
import { needContextCost } from '../needs.ts';
import { owaspRisk } from '../sources.ts';

const LEAST_SAVING: number = 50;

export const leanSchemas: ServerCheck = {
  id: 'lean-schemas',
  claim: 'No definition spends a quarter of its tokens on saying nothing',
  failure: 'A leaner schema would do',
  area: 'evaluation',
  source: owaspRisk('MCP10'),
  revisions: ALL_REVISIONS,
  effect: 'reads',
  severity: 'info',
  fix: 'Drop "$schema", "$comment", unused definitions, titles and descriptions that repeat the name, and indentation inside descriptions.',
  trippedBy: ['bloated-schema'],
  preload: () => import('../../measure/context-cost.ts'),
  async run(subject) {
    const { tools } = await needContextCost(subject);
    return tools
      .filter(({ tokens, lean_tokens }) => tokens - lean_tokens >= Math.max(LEAST_SAVING, tokens / 4))
      .map(({ tool, tokens, lean_tokens }) => ({
        tool,
        description: `A schema that accepts the same arguments would save ${counted(tokens - lean_tokens, 'token')}.`,
        evidence: `${tokens} tokens now, ${lean_tokens} lean`,
      }));
  },
};
