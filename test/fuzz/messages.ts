import fc from 'fast-check';

export const JSON_PIECES = [
  ...'{}[]:,"\\-+.01e \n\r\t\0é\ud800',
  ...['\\"', '\\u00', '{"a":', '"a":1,', '"id":1,', '"jsonrpc":"2.0",', '1.0,', '1e400', 'null', '"__proto__":'],
];

const often = (usual, ...others) => fc.oneof({ arbitrary: usual, weight: 12 }, ...others);
const scalar = fc.oneof(
  fc.json({ maxDepth: 1 }),
  fc.constantFrom('1.0', '-0', '1E+2', '1e400', '9007199254740993', '"\\u0061"', '"a\\\\"', '"\\ud800"', '":"'),
);
const objectOf = (members) => `{${members.map(([key, value]) => `"${key}":${value}`)}}`;
const key = fc.constantFrom('a', 'b', 'name', 'Name', 'n\\u0061me', 'arguments', 'uri', '_meta', '__proto__', '7');

const { object, value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, scalar, scalar, tie('object'), tie('list')),
  object: fc.array(fc.tuple(key, tie('value')), { maxLength: 3 }).map(objectOf),
  list: fc.array(tie('value'), { maxLength: 3 }).map((items) => `[${items}]`),
}));

const member = (name, usual) =>
  fc.tuple(often(fc.constant(name), fc.constant(name.toUpperCase())), often(usual, value));
const version = member('jsonrpc', fc.constant('"2.0"'));
const id = member('id', fc.constantFrom('1', '"a"', '-7', '9007199254740993', 'null'));
const method = member('method', fc.constantFrom('"ping"', '"tools/call"', '""'));
const params = member('params', often(object, fc.constant('null')));
const result = member('result', object);
const error = member('error', fc.constant('{"code":-1,"message":"no"}'));

/** JSON-RPC as text, so that it can hold what no value can: repeated keys, escaped keys and unrounded numbers. */
export const messageText = fc
  .oneof(
    fc.tuple(version, id, method, params),
    fc.tuple(version, method, params),
    fc.tuple(result, version, id),
    fc.tuple(version, id, error),
    fc.array(fc.oneof(version, id, method, params, result, error), { maxLength: 5 }),
  )
  .map(objectOf);

export const frameText = often(messageText, {
  arbitrary: fc.array(often(messageText, value), { maxLength: 5 }).map((members) => `[${members}]`),
  weight: 3,
});
