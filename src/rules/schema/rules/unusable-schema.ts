import type { SchemaRule } from '../outcome.ts';

export const unusableSchema: SchemaRule = {
  id: 'unusable-schema',
  title: 'Schema that cannot be applied',
  stage: 'schema',
  severity: 'info',
  action: { default: 'log', strict: 'block' },
  explanation:
    'Part of the input schema is malformed, refers to another document or loops. That part is skipped and the rest still holds.',
  fix: 'Publish a self-contained JSON Schema (draft-07 or 2020-12) whose patterns need no look-around.',
  misses: 'Flaws in parts of the schema that the call does not reach.',
  cwe: ['CWE-20', 'CWE-400'],
  owasp: ['MCP03'],
  detect: ({ flaw }) => (flaw ? [{ reason: `an input schema that ${flaw}` }] : []),
  examples: {
    hostile: [
      { schema: { $ref: 'https://schemas.example/tool.json' }, arguments: {} },
      { schema: { $ref: '#' }, arguments: {} },
      { schema: { properties: { a: { type: 'str' } } }, arguments: { a: 'x' } },
      { schema: { properties: { a: { pattern: '^(?!-)' } } }, arguments: { a: 'x' } },
    ],
    innocent: [{ schema: { properties: { child: { $ref: '#' } } }, arguments: { child: { child: {} } } }],
  },
};
