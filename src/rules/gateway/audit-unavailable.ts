import type { RuleInfo } from '../rule.ts';

export const auditUnavailable: RuleInfo = {
  id: 'audit-unavailable',
  title: 'The required audit log cannot be written',
  stage: 'access',
  severity: 'critical',
  action: { default: 'block', strict: 'block' },
  explanation: 'With "audit.required", nothing passes unrecorded. Only that setting switches this rule on or off.',
  fix: "Mend the log; the gateway's stderr gives the cause.",
  misses: 'Requests that were already under way when the outage began.',
  cwe: ['CWE-778'],
  owasp: ['MCP08'],
};
