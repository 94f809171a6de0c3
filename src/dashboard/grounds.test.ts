import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { groundsOf } from './grounds.ts';

const rule = { id: 'some-rule', title: 'Some rule', stage: 'regex', explanation: '', fix: 'The fix.' };
const groundOf = (record, finding = {}, known = rule) => {
  const findings = [{ rule: known.id, action: 'block', ...finding }];
  return groundsOf({ server: 'files', tool: 'write', arguments: null, detail: { findings }, ...record }, [known])[0];
};

test('the span is marked within its argument, unless redaction has moved it', () => {
  const finding = { where: 'edits[0].text', span: { start: 4, end: 7 } };
  const evidenceIn = (text) => groundOf({ arguments: { edits: [{ text }] } }, finding).evidence;
  expect(evidenceIn('one two three')).toEqual({ before: 'one ', match: 'two', after: ' three' });
  expect(evidenceIn('[REDACTED:TOKEN] two').match).toBe('[REDACTED:TOKEN] two');
});

test.each(['*', 'a"b', 'a\nrules: {}', '$(id)', '-x'])('no line is offered for a tool named %j', (tool) => {
  expect(groundOf({ tool }).allowance).toEqual({ advice: expect.stringContaining('not safe to paste') });
});

test.each(['npx -y @scope/server ./docs', 'https://a.example/mcp', 'true'])('the server %j stays one key', (server) => {
  const { config } = groundOf({ server, tool: null }).allowance;
  expect(parse(config)).toEqual({ servers: { [server]: { rules: { 'some-rule': 'off' } } } });
});

test('a refusal of the caller is not answered by switching a rule off', () => {
  expect(groundOf({}, {}, { ...rule, stage: 'access' }).allowance).toEqual({ advice: 'The fix.' });
});
