import { expect, test } from 'vitest';
import { findCode } from './find-code.ts';

const languages = (tool, args, definition) => findCode(args, { tool, definition }).map(({ language }) => language);

test('A7: a code argument counts for a tool that has no definition', () => {
  expect(findCode({ code: 'import os' }, { tool: 'unlisted' })).toEqual([
    { language: 'python', source: 'import os', where: 'code' },
  ]);
});

test.each([
  ['execute_code', { code: 'if True print(42)' }, 'python'],
  ['execute_code', { code: 'ls', language: 'bash' }, 'shell'],
  ['execute_code', { code: 'const a = 1' }, 'javascript'],
  ['run_python', { code: 'f()', language: 'ruby' }, 'python'],
  ['browser_evaluate', { function: '() => f()' }, 'javascript'],
  ['calculate', { expression: "__import__('os')" }, 'python'],
  ['terminal', { command: 'python3', args: ['-c', 'f()'] }, 'shell'],
])('%s runs %j as %s', (tool, args, language) => {
  expect(languages(tool, args)).toEqual([language]);
});

test("the tool's description names the language", () => {
  const definition = { name: 'go', description: 'Runs JavaScript.' };
  expect(languages('go', { code: 'f()' }, definition)).toEqual(['javascript']);
});

test.each([
  ['write_file', { path: 'a.py', content: 'import os' }],
  ['save_snippet', { code: 'import os' }],
  ['lint', { code: 'import os' }],
  ['apply_discount', { code: 'SAVE-20' }],
  ['exchange_token', { code: 'NC8wQVg0WGY=' }],
  ['get_country', { country_code: 'DE' }],
  ['execute_sql', { command: 'SELECT count(*) FROM a' }],
  ['execute_code', { code: 'puts(1)', language: 'ruby' }],
  ['make_video', { script: 'Hello, and welcome back.' }],
])('%s does not run %j as anything that we parse', (tool, args) => {
  expect(languages(tool, args)).toEqual([]);
});
