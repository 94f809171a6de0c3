import { describe, expect, test } from 'vitest';
import { COMMAND_RULES } from './index.ts';
import { inspectArguments } from './inspect.ts';

const inspect = (call) => inspectArguments(call.arguments, { tool: call.tool, rulesOn: () => true });
const titled = (calls = []) => calls.map((call) => [JSON.stringify(call.arguments), call]);

describe.each(COMMAND_RULES)('$id', (rule) => {
  const own = (call) => inspect(call).find((detection) => detection.rule === rule);

  test.each(titled(rule.examples.hostile))('refuses %s', (_, call) => {
    expect(own(call)).toBeDefined();
    expect(own(call).strictOnly).toBeFalsy();
  });

  test.each(titled(rule.examples.strictOnly))('refuses %s under strict alone', (_, call) => {
    expect(own(call)?.strictOnly).toBe(true);
  });

  test.each(titled([...rule.examples.innocent, ...(rule.examples.strictOnly ?? [])]))('passes %s', (_, call) => {
    expect(inspect(call).filter((detection) => !detection.strictOnly)).toEqual([]);
  });
});
