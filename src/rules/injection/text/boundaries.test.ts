import { expect, it } from 'vitest';
import { opensTag } from './boundaries.ts';

it.each([
  ['done<', false],
  ['give it to <A', false],
  ['done<A', true],
  ['give it to <AI', true],
])('does not take the end of %j for a capital', (text, isTag) => {
  expect(opensTag(text, text.indexOf('<'))).toBe(isTag);
});
