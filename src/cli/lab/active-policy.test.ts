import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { policyFile } from './active-policy.ts';

test("a tool's name cannot act on a terminal that shows the policy", () => {
  const tools = ['a\u202eb', 'a\u009b2J', 'a\u2028b', 'a\u{e0041}'];
  const policy = { tools, capabilities: [], toolSettings: {}, held: [], callers: [] };
  const { text } = policyFile(policy, { name: 's' }, { command: 'x' }, '.');
  expect(text).toMatch(/^[\n -~]*$/);
  expect(parse(text).servers.s.tools).toEqual(tools);
});
