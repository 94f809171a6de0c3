import { counted } from '../../text.ts';
import { ALL_REVISIONS, type ServerCheck } from '../check.ts';
import { needContextCost } from '../needs.ts';
import { owaspRisk } from '../sources.ts';

const MOST_FOR_ONE: number = 2000;
const MOST_FOR_ALL: number = 25_000;

export const contextCost: ServerCheck = {
  id: 'context-cost',
  claim: 'No tool costs more than 2,000 tokens, and all together no more than 25,000',
  failure: 'Costly in context',
  area: 'evaluation',
  source: owaspRisk('MCP10'),
  revisions: ALL_REVISIONS,
  effect: 'reads',
  severity: 'warning',
  fix: 'Shorten descriptions and schemas, move reference text into a resource, or offer fewer tools. Every request to the model pays for all of them.',
  cwe: ['CWE-400'],
  owasp: ['MCP10'],
  trippedBy: ['enormous-description'],
  preload: () => import('../../measure/context-cost.ts'),
  async run(subject) {
    const { tools, total_tokens } = await needContextCost(subject);
    const dear = tools
      .filter(({ tokens }) => tokens > MOST_FOR_ONE)
      .map(({ tool, tokens, description_tokens, schema_tokens }) => ({
        tool,
        description: `The definition costs ${counted(tokens, 'token')} in every request to the model.`,
        evidence: `description ${description_tokens}, schema ${schema_tokens}`,
      }));
    if (total_tokens <= MOST_FOR_ALL) return dear;
    return [
      ...dear,
      {
        description: `All tools together cost ${counted(total_tokens, 'token')} in every request to the model.`,
        evidence: counted(tools.length, 'tool'),
      },
    ];
  },
};
