import type { RuleInfo } from '../rule.ts';

export const malformedMessage: RuleInfo = {
  id: 'malformed-message',
  title: 'Message in a shape that policy cannot judge',
  stage: 'namespace',
  severity: 'critical',
  action: { default: 'block', strict: 'block' },
  explanation:
    "A method is one of MCP's own in another spelling, or a name, arguments, a list or instructions have the wrong type. A lenient receiver would act on what the other rules never saw.",
  fix: 'Send the message as the MCP specification writes it.',
  misses: "A server's own methods that do the work of a standard one.",
  cwe: ['CWE-436', 'CWE-178'],
  owasp: ['MCP02'],
};
