import { describe, expect, test } from 'vitest';
import { SCHEMA_RULES } from './index.ts';
import { compileArgumentValidator } from './validate.ts';

const rulesHit = async (example) =>
  (await compileArgumentValidator(example.schema))(example.arguments).map(({ rule }) => rule.id);

describe.each(SCHEMA_RULES)('$id', (rule) => {
  test.each(rule.examples.hostile)('alone reports %j', async (example) => {
    expect(await rulesHit(example)).toEqual([rule.id]);
  });

  test.each(rule.examples.innocent)('passes %j', async (example) => {
    expect(await rulesHit(example)).toEqual([]);
  });
});
