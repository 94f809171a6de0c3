import { expect, test } from 'vitest';
import { parseUrl } from './parse-url.ts';

test('a URL is read against its base, with a query of any length', () => {
  expect(parseUrl(`/in?${'q'.repeat(100_000)}`, 'https://a.example/mcp')?.origin).toBe('https://a.example');
  expect(parseUrl('no scheme')).toBeUndefined();
});

test('a host too long to normalise is not read, and neither is the start of it', () => {
  expect(parseUrl(`https://a${'\u0301'.repeat(3000)}${'\u0316'.repeat(3000)}.example/`)).toBeUndefined();
  expect(parseUrl(`https://a.example:${'0'.repeat(5000)}@b.example/`)).toBeUndefined();
});
