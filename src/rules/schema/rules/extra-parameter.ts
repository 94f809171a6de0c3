import type { SchemaRule } from '../outcome.ts';

export const extraParameter: SchemaRule = {
  id: 'extra-parameter',
  title: 'Undeclared parameter',
  stage: 'schema',
  severity: 'warning',
  action: { default: 'off', strict: 'block' },
  explanation:
    'The call has a parameter that the schema does not declare: a way to reach a hidden option, or to carry data out unseen. Models also add them by mistake, and most servers drop them.',
  fix: 'Leave the parameter out, or declare it in the schema.',
  misses: 'Objects whose schema lists no properties or allows additional ones.',
  cwe: ['CWE-915'],
  owasp: ['MCP02'],
  detect: ({ extra }) => (extra ? [{ reason: "a parameter that the tool's schema does not declare" }] : []),
  examples: {
    hostile: [
      { schema: { properties: { name: {} } }, arguments: { name: 'a', isAdmin: true } },
      { schema: { properties: {}, additionalProperties: false }, arguments: { debug: true } },
    ],
    innocent: [
      { schema: { allOf: [{ properties: { a: {} } }, { properties: { b: {} } }] }, arguments: { a: 1, b: 2 } },
      { schema: { properties: { headers: { type: 'object' } } }, arguments: { headers: { accept: '*/*' } } },
    ],
  },
};
