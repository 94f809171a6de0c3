import type { RuleInfo } from '../rule.ts';

export const definitionChanged: RuleInfo = {
  id: 'definition-changed',
  title: 'Definition changed since it was pinned',
  stage: 'pin',
  severity: 'critical',
  action: { default: 'hold', strict: 'hold' },
  explanation:
    'A server can be honest until it is trusted and then rewrite a tool or its instructions. The model keeps seeing the pinned text, and the tool cannot be called, until a person has read the difference.',
  fix: 'Run "gatehouse review" to see the change and approve or deny it.',
  misses: 'A server that changes what a tool does without changing its definition.',
  cwe: ['CWE-494'],
  owasp: ['MCP03', 'MCP04'],
};
