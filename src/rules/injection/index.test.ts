import { describe, expect, test } from 'vitest';
import { INJECTION_RULES } from './index.ts';
import { sanitize } from './sanitize.ts';

describe.each(INJECTION_RULES)('$id', (rule) => {
  const hitsAlone = (text, strict) => sanitize(text, { strict, rulesOn: (one) => one === rule }).findings.length > 0;

  test.each(rule.examples.hostile)('catches %j, unless it is switched off', (text) => {
    expect(hitsAlone(text, false)).toBe(true);
    const others = sanitize(text, { strict: true, rulesOn: (one) => one !== rule }).findings;
    expect(others.map((finding) => finding.rule)).not.toContain(rule);
  });

  test.for(rule.examples.strictOnly ?? [])('catches %j under strict alone', (text) => {
    expect([hitsAlone(text, false), hitsAlone(text, true)]).toEqual([false, true]);
  });

  test.each(rule.examples.innocent)('no rule objects to %j', (text) => {
    expect(sanitize(text, { strict: false, rulesOn: () => true }).findings).toEqual([]);
  });
});
