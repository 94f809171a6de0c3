import type { RuleInfo } from '../rule.ts';

export const errorTooLong: RuleInfo = {
  id: 'error-too-long',
  title: 'Error text cut',
  stage: 'redact',
  severity: 'info',
  action: { default: 'block', strict: 'block' },
  explanation:
    'Error text is cut to 8,192 characters, and the output of a failed tool to 32,768, after redaction, since dumps of memory or environment are how secrets of unknown shape escape.',
  fix: 'Return a short message and log the rest on the server.',
  misses: 'Secrets of unknown shape within the part that is kept.',
  cwe: ['CWE-209'],
  owasp: ['MCP01'],
};
