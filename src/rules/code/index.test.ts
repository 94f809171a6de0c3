import { describe, expect, test } from 'vitest';
import { CODE_RULES } from './index.ts';
import { inspectCode } from './inspect.ts';

async function rulesHit(example, profile) {
  const detections = await inspectCode({ ...example, where: 'code' }, (rule) => rule.action[profile] !== 'off');
  return detections.map(({ rule }) => rule.id);
}

describe.each(CODE_RULES)('$id', (rule) => {
  test.each(rule.examples.hostile)('refuses %j', async (example) => {
    expect(await rulesHit(example, 'default')).toContain(rule.id);
  });

  test.each(rule.examples.strictOnly ?? [])('refuses %j under strict alone', async (example) => {
    expect(await rulesHit(example, 'strict')).toContain(rule.id);
    expect(await rulesHit(example, 'default')).toEqual([]);
  });

  test.each(rule.examples.innocent)('passes %j', async (example) => {
    expect(await rulesHit(example, 'strict')).not.toContain(rule.id);
    expect(await rulesHit(example, 'default')).toEqual([]);
  });
});
