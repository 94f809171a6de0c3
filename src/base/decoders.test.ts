import { expect, test } from 'vitest';
import { compatibilityForm } from './decoders.ts';

test.each(['ｏｓ.ｓｙｓｔｅｍ', 'Vie\u0302\u0323t', 'ﾊﾟｽ', 'བསྒྲུབས', `a${'\u0301\u0316'.repeat(15)}`])(
  '%s gets its compatibility form',
  (text) => expect(compatibilityForm(text)).toBe(text.normalize('NFKC')),
);

test.each([
  ['\u0301', '\u0316'],
  ['\u0344', '\u0f73'],
  ['\u0301', '\uff9e'],
])('a long run of %j and %j is sorted only in short stretches', (first, second) => {
  const stretches = compatibilityForm(`q${first.repeat(3000)}${second.repeat(3000)}`).split('\u034f');
  expect(Math.max(...stretches.map(({ length }) => length))).toBeLessThan(64);
});
