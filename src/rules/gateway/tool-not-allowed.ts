import type { RuleInfo } from '../rule.ts';

export const toolNotAllowed: RuleInfo = {
  id: 'tool-not-allowed',
  title: 'Tool outside the namespace',
  stage: 'namespace',
  severity: 'critical',
  action: { default: 'block', strict: 'block' },
  explanation: 'The tool is not in the server\'s "tools" list, so it is neither listed nor callable.',
  fix: 'Add the tool to the server\'s "tools".',
  misses: 'Misuse of a tool that is allowed.',
  cwe: ['CWE-862'],
  owasp: ['MCP02'],
};
