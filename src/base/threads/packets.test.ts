import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ExactNumber, stringifyJson } from '../json.ts';
import { someString } from '../strings.ts';
import { weightOf } from './pace.ts';
import { packetsOf, Unpacker } from './packets.ts';

function carried(value, sharesParts = false, revivers = {}) {
  const unpacker = new Unpacker(revivers);
  for (const packet of packetsOf(value, sharesParts)) unpacker.push(structuredClone(packet));
  return unpacker.value;
}

test('any JSON arrives as it was, with the digits of its numbers and a key named __proto__', () => {
  fc.assert(
    fc.property(fc.json(), fc.boolean(), (text, sharesParts) => {
      const value = [JSON.parse(`{"__proto__":${text}}`), new ExactNumber('1.0'), new ExactNumber('2.0'), ''];
      expect(stringifyJson(carried(value, sharesParts))).toBe(stringifyJson(value));
    }),
  );
});

test('long texts and long lists are cut into packets, also inside a surrogate pair, and arrive whole', () => {
  const value = { text: `a${'😀'.repeat(200_000)}`, rows: Array.from({ length: 5000 }, (_, id) => ({ id })) };
  const packets = [...packetsOf(value, false)];
  expect(Math.max(...packets.map((packet) => JSON.stringify(packet.values).length))).toBeLessThan(300_000);
  expect(Math.max(...packets.map(({ steps }) => steps.length))).toBeLessThan(2100);
  expect(stringifyJson(carried(value))).toBe(stringifyJson(value));
});

const wideJson = (count) =>
  `{"7":0,"__proto__":[1],${Array.from({ length: count - 2 }, (_, at) => `"k${at}":{"n":${at}}`).join(',')}}`;

test.each([1023, 1024, 1025, 5000])(
  'an object of %i members arrives whole and in order, however often sent',
  (count) => {
    const text = `[${wideJson(count)},"after"]`;
    expect(stringifyJson(carried(carried(JSON.parse(text)), true))).toBe(text);
  },
);

test('a wide object that has arrived is weighed, searched and sent on without gathering its keys again', () => {
  const wide = carried(JSON.parse(wideJson(5000)));
  const gather = vi.spyOn(Object, 'keys');
  onTestFinished(() => gather.mockRestore());
  expect(weightOf(wide, 1000)).toBeGreaterThanOrEqual(1000);
  expect(someString(wide, (text) => text === 'k4997')).toBe(true);
  expect([...packetsOf(wide, false)].length).toBeGreaterThan(1);
  expect(gather.mock.calls.some(([object]) => object === wide)).toBe(false);
});

test('a long view of bytes arrives whole, and no packet carries the memory around it', () => {
  const view = Buffer.from(Array.from({ length: 900_000 }, (_, at) => at % 251)).subarray(7, 300_000);
  const sent = [...packetsOf(view, false)].flatMap(({ values }) => values.filter((value) => value.buffer));
  expect(Math.max(...sent.map(({ buffer }) => buffer.byteLength))).toBeLessThan(150_000);
  expect(view.equals(carried([view, 'after'])[0])).toBe(true);
});

test('a chain of any length whose links are also listed arrives with each link once', () => {
  const links = [{}];
  while (links.length < 50_000) links.push({ previous: links.at(-1) });
  const copy = carried(links.toReversed(), true);
  expect(copy.every((link, at) => link.previous === copy[at + 1])).toBe(true);
});

test('sets, maps, bytes and portable instances arrive, and functions do not', () => {
  class Counter {
    portable = ['counter', { count: 2 }];
  }
  const value = { set: new Set(['a']), map: new Map([[1, [2]]]), bytes: Uint8Array.of(1) };
  const revivers = { counter: ({ count }) => `${count} counted` };
  const sent = { ...value, counter: new Counter(), detect: () => {} };
  expect(carried(sent, true, revivers)).toEqual({ ...value, counter: '2 counted' });
});
