import type { RuleInfo } from '../rule.ts';

export const argumentConstraint: RuleInfo = {
  id: 'argument-constraint',
  title: 'Argument outside its allowed form',
  stage: 'schema',
  severity: 'critical',
  action: { default: 'block', strict: 'block' },
  explanation:
    'The operator, or a policy written by "gatehouse scan --active", limits what this tool\'s arguments may be.',
  fix: 'Widen "arguments" under the tool in "toolSettings".',
  misses: 'Whatever the constraint allows.',
  cwe: ['CWE-20'],
  owasp: ['MCP05'],
};
