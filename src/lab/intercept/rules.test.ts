import { expect, test } from 'vitest';
import { parseRules, ruleOfFlag } from './rule-syntax.ts';
import { interferenceBy } from './rules.ts';

const about = { method: 'tools/call', tool: 'search' };
const request = {
  ...about,
  from: 'client',
  kind: 'request',
  message: { id: 1, params: { name: 'search', arguments: {} } },
};
const content = [{ text: 'a cat' }, { text: 'a dog' }];
const response = { ...about, from: 'server', kind: 'response', message: { id: 1, result: { content } } };

test.each([
  ['tools/call', [true, false]],
  ['*', [true, false]],
  ['tools/*:sea*', [true, false]],
  ['response:tools/call:search', [false, true]],
  ['notification:*', [false, false]],
  ['tools/call:other', [false, false]],
])('%s takes the request and the response: %j', (match, expected) => {
  const interfere = interferenceBy([ruleOfFlag('drop', match)]);
  expect([request, response].map((passing) => interfere(passing).dropped === true)).toEqual(expected);
});

test('after, every and times choose among the matches', () => {
  const interfere = interferenceBy([{ drop: true, after: 1, every: 2, times: 2 }]);
  expect([1, 2, 3, 4, 5, 6, 7].filter(() => interfere(request).dropped)).toEqual([3, 5]);
});

test('every matching rule acts, and delays add up', () => {
  expect(interferenceBy([{ delay: 5 }, { from: 'server', drop: true }, { delay: 7 }])(request)).toEqual({
    rules: [1, 3],
    delay_ms: 12,
  });
});

test.each([
  [{ set: { '/result/content/*/text': 'x' } }, { result: { content: [{ text: 'x' }, { text: 'x' }] } }],
  [
    { set: { '/result/content/-': 1, '/result/a~1b/c': null } },
    { result: { content: [...content, 1], 'a/b': { c: null } } },
  ],
  [{ remove: ['/result/content/0', '/result/no/such'] }, { result: { content: [content[1]] } }],
  [{ replace: { text: 't', with: '$&' } }, { result: { content: [{ text: 'a ca$&' }, content[1]] } }],
  [{ error: { code: -1, message: 'no' } }, { error: { code: -1, message: 'no' } }],
])('%j alters a copy', (action, body) => {
  const before = structuredClone(response);
  expect(interferenceBy([{ kind: 'response', ...action }])(response).altered).toEqual({ id: 1, ...body });
  expect(response).toEqual(before);
});

test('no rule gives a response both a result and an error, or reaches a prototype', () => {
  const altered = (set) => interferenceBy([{ kind: 'response', set }])(response).altered;
  expect(altered({ '/error/code': 1 })).toBeUndefined();
  expect(JSON.stringify(altered({ '/result/__proto__/polluted': 1 }))).toContain('"__proto__":{"polluted":1}');
  expect({}.polluted).toBeUndefined();
});

test.each([
  ['delay', 'tools/call=1s', 'give MATCH=MS'],
  ['drop', '', 'method'],
  ['alter', 'ping=/params/a=text', 'a string needs its quotes'],
  ['alter', 'ping=/id=2', 'must start with /params/'],
  ['alter', 'ping=/result/a=2', 'only a response'],
])('--%s %s is refused', (flag, text, message) => {
  expect(() => ruleOfFlag(flag, text)).toThrow(message);
});

test('a rule that is mistyped or does nothing is refused', () => {
  expect(() => parseRules({ rules: [{ dealy: 5 }] }, 'r.yaml')).toThrow('dealy');
  expect(() => parseRules({ rules: [{ method: 'ping' }] }, 'r.yaml')).toThrow('does nothing');
});
