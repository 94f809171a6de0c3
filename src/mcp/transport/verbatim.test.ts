import fc from 'fast-check';
import { expect, it } from 'vitest';
import { keepVerbatim, verbatimOf, withId } from './verbatim.ts';

function renamed(line, id) {
  const response = JSON.parse(line);
  keepVerbatim(response, line, Buffer.from(`${line}\n`));
  return withId(response, id);
}

it.each([
  [
    '{"jsonrpc":"2.0","id":12,"result":{"b":"\\u00e9","1":"é"}}',
    '{"jsonrpc":"2.0","id":"é\\n","result":{"b":"\\u00e9","1":"é"}}\n',
  ],
  ['{"result": {"id":12},"jsonrpc":"2.0","id":12}', '{"result": {"id":12},"jsonrpc":"2.0","id":"é\\n"}\n'],
])('changes nothing but the id in %s', (line, expected) => {
  expect(`${verbatimOf(renamed(line, 'é\n'))}`).toBe(expected);
});

it.each([
  '{"id":12,"jsonrpc":"2.0","result":{"a":1,"id":5}}',
  '{"id":12,"jsonrpc":"2.0","result":{"a":1,"id":12}}',
  '{"id":12,"jsonrpc":"2.0","result":1,"a,\\"id":12}',
])('does not take another member for the id in %s', (line) => {
  expect(verbatimOf(renamed(line, 7))).toBeUndefined();
});

it('changes the id of a long line without copying it', () => {
  const lineWith = (id) => JSON.stringify({ jsonrpc: '2.0', id, result: 'é'.repeat(200_000) });
  const pieces = verbatimOf(renamed(lineWith(12), 'x'));
  expect(Buffer.concat(pieces).toString()).toBe(`${lineWith('x')}\n`);
  expect(pieces[0].buffer).toBe(pieces.at(-1).buffer);
});

it('gives a copy of a message no line, so that a rewritten one is written anew', () => {
  const response = renamed('{"jsonrpc":"2.0","id":12,"result":"secret"}', 7);
  expect(verbatimOf(response)).toBeDefined();
  expect(verbatimOf({ ...response, result: 'redacted' })).toBeUndefined();
});

it('gives a renamed response no line that says anything else', () => {
  const ids = fc.oneof(fc.nat(120), fc.string());
  const results = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.record({ a: ids, id: ids }));
  const order = fc.shuffledSubarray(['jsonrpc', 'id', 'result'], { minLength: 3 });
  fc.assert(
    fc.property(fc.nat(120), ids, results, order, (wireId, id, result, keys) => {
      const members = { jsonrpc: '2.0', id: wireId, result };
      const response = renamed(JSON.stringify(Object.fromEntries(keys.map((key) => [key, members[key]]))), id);
      expect(response.id).toBe(id);
      expect(`${verbatimOf(response) ?? `${JSON.stringify(response)}\n`}`).toBe(`${JSON.stringify(response)}\n`);
    }),
    { numRuns: 1000 },
  );
});
