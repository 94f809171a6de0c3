import type { RuleInfo } from '../rule.ts';

export const secretLeaving: RuleInfo = {
  id: 'secret-leaving',
  title: 'Secret on its way out',
  stage: 'regex',
  severity: 'critical',
  action: { default: 'block', strict: 'block' },
  explanation:
    "The message carries one of the gateway's own keys, or a credential that belongs to, or was seen from, another server.",
  fix: 'Give each server its own credential through its "env" or "headers".',
  misses: 'A secret that was split up, or encoded other than once in base64, hex or percent-encoding.',
  cwe: ['CWE-200'],
  owasp: ['MCP01'],
};
