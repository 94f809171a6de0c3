import { type CodeRule, python, shell } from '../facts.ts';
import { MAX_CODE_LENGTH, MAX_INNER_DEPTH } from '../limits.ts';

export const oversizedCode: CodeRule = {
  id: 'oversized-code',
  title: 'Code too large to examine',
  stage: 'ast',
  severity: 'warning',
  action: { default: 'block', strict: 'block' },
  explanation: `Code of more than ${MAX_CODE_LENGTH / 1024} KiB, or nested very deeply, is not parsed, and so could hide anything.`,
  fix: 'Put data in a file, and keep the code short.',
  misses: 'Nothing: it is a limit.',
  cwe: ['CWE-400'],
  owasp: ['MCP05'],
  detect: ({ exceeded }) => (exceeded ? [{ reason: `code that ${exceeded}` }] : []),
  examples: {
    hostile: [shell(`${'eval '.repeat(MAX_INNER_DEPTH + 1)}id`)],
    innocent: [python('print([[[[1]]]])')],
  },
};
