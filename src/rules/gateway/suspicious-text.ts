import type { RuleInfo } from '../rule.ts';

export const suspiciousText: RuleInfo = {
  id: 'suspicious-text',
  title: 'Suspicious text',
  stage: 'sanitize',
  severity: 'info',
  action: { default: 'log', strict: 'log' },
  explanation:
    'Text that resembles an injected instruction, but too weakly to be removed. It arrives unchanged; the flow rules watch where its values go.',
  fix: 'Nothing to do unless a later call is held.',
  misses: 'Injections that score lower still.',
  cwe: ['CWE-1427'],
  owasp: ['MCP06'],
};
