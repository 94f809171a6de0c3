import type { RuleInfo } from '../rule.ts';

export const tooManyAsks: RuleInfo = {
  id: 'too-many-asks',
  title: 'Too many asks',
  stage: 'rate',
  severity: 'warning',
  action: { default: 'block', strict: 'block' },
  explanation:
    "A server that floods the client with sampling or elicitation requests spends the user's tokens or wears down their attention.",
  fix: 'Raise "asks.perMinute" if the server has honest need.',
  misses: 'A slow drip below the cap.',
  cwe: ['CWE-770'],
  owasp: ['MCP06'],
};
