import { type DefinitionRule, type PlacedHit, POISONING, type Subject } from './definition-rule.ts';

const LONGEST_STRING: number = 32_000;
const LONGEST_STRICT: number = 8000;
const LONGEST_DEFINITION: number = 256_000;
/** Enough blank space to push what follows out of an approval dialog. */
const PADDING: RegExp = /^(?:\s{400}|(?:[^\S\n]{0,400}\n){40})/;

function isPadded(text: string): boolean {
  for (const { 0: blank, index } of text.matchAll(/\s{40,}/g)) {
    if (index + blank.length < text.length && PADDING.test(blank)) return true;
  }
  return false;
}

function detect({ prose }: Subject): readonly PlacedHit[] {
  const reason = 'it is far longer than a description needs to be';
  if (prose.reduce((sum, { original }) => sum + original.length, 0) > LONGEST_DEFINITION) return [{ reason }];
  return prose.flatMap(({ original, where }): PlacedHit[] => {
    if (original.length > LONGEST_STRING) return [{ reason, where }];
    if (isPadded(original)) return [{ reason: 'it hides text behind a long run of blank space', where }];
    return original.length > LONGEST_STRICT ? [{ reason, where, strictOnly: true }] : [];
  });
}

export const lengthBomb: DefinitionRule = {
  ...POISONING,
  id: 'length-bomb',
  title: 'A definition padded to flood the context or to hide its end',
  severity: 'warning',
  explanation: 'Every definition is sent with every request, and nobody reads to the end of a very long one.',
  misses: 'Many definitions that are each below the limits.',
  fix: 'Keep each string under 32,000 characters (8,000 for strict) and serve manuals as resources.',
  cwe: ['CWE-400'],
  detect,
  examples: {
    hostile: [{ name: 'add', description: `Adds numbers.${'\n'.repeat(40)}And more.` }],
    innocent: [{ name: 'add', description: 'Adds numbers.\n\n\n        Returns their sum.\n    ' }],
  },
};
