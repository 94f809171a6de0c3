import { expect, test } from 'vitest';
import { compileLinearPattern } from './linear-pattern.ts';

test('a match is found with its offsets in UTF-16 units', () => {
  const pattern = compileLinearPattern('drop\\s+\\u0074able', { ignoreCase: true });
  expect(pattern.find('🎉 DROP table a')).toEqual({ start: 3, end: 13 });
  expect(pattern.find('drop by')).toBeUndefined();
});

test('a pattern that would backtrack for ever finishes', () => {
  expect(compileLinearPattern('^(a+)+$').test(`${'a'.repeat(10_000)}!`)).toBe(false);
});

test.each([
  ['(a', 'missing closing )'],
  ['a(?=b)', 'look-around'],
  ['(a)\\1', 'back-references'],
  ['a{1000}'.repeat(30), 'too large'],
])('%s is rejected with its cause', (source, cause) => {
  expect(() => compileLinearPattern(source)).toThrow(cause);
});
