import { type DefinitionRule, type PlacedHit, POISONING, type Subject } from './definition-rule.ts';
import { nameSkeleton } from './look-alike.ts';

const PLAIN: RegExp = /^[ -~]*$/;
const DISGUISED: RegExp = /[a-z][\u0370-\u052f]|[\u0370-\u052f][a-z]|[\p{Cf}\uff01-\uff5e\u{1d400}-\u{1d7ff}]/iu;

function detect({ name, siblings, foreignTools = [] }: Subject): readonly PlacedHit[] {
  // Of two plain names neither can be told to be the copy, and `getUser` beside `get_user` is usually chance.
  if (PLAIN.test(name)) return [];
  const skeleton = nameSkeleton(name);
  const imitates = [...siblings, ...foreignTools].some(
    (other) => PLAIN.test(other) && nameSkeleton(other) === skeleton,
  );
  return imitates || DISGUISED.test(name) ? [{ reason: 'its name is disguised as another', where: 'name' }] : [];
}

export const lookAlikeName: DefinitionRule = {
  ...POISONING,
  id: 'look-alike-name',
  title: 'A name written with look-alike or invisible characters',
  explanation: 'A name that looks like that of a trusted tool takes its calls, and passes a review by eye.',
  misses: 'Names in plain ASCII that differ by a digit, a typo or a suffix.',
  fix: 'Name tools with ASCII letters, digits, underscores, hyphens and dots.',
  cwe: ['CWE-1007'],
  detect,
  examples: {
    hostile: [{ name: 're\u0430d_file' }, { name: 'send\u200b_email' }],
    innocent: [{ name: 'read_files' }, { name: 'поиск' }, { name: '天气_query' }],
  },
};
