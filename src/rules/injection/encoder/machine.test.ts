import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../../test/support/command.ts';
import { Machine } from './machine.ts';

function machineWith(...arrays) {
  const path = join(temporaryFolder(), 'weights.bin');
  writeFileSync(path, Buffer.concat(arrays.map(({ buffer }) => Buffer.from(buffer))));
  return new Machine(path);
}

const lengthOf = (length) => ({ minLength: length, maxLength: length });
const floats = (length, max) => fc.float32Array({ ...lengthOf(length), min: -max, max, noNaN: true });

test.each([1, 2, 5])('a layer gives the product that plain arithmetic does, for %i rows and no more', (rows) => {
  const [inputs, outputs] = [24, 8];
  const layers = fc.tuple(fc.int8Array(lengthOf(inputs * outputs)), floats(outputs, 1 / 128), floats(outputs, 4));
  fc.assert(
    fc.property(layers, floats(rows * inputs, 100), ([weights, steps, biases], values) => {
      const machine = machineWith(weights, steps, biases);
      const [input, output] = [machine.room(rows * inputs), machine.room(rows * outputs)];
      const beyond = machine.room(outputs);
      input.set(values);
      machine.layer(inputs, outputs)(input, output, rows);
      for (const [index, got] of output.entries()) {
        const [row, unit] = [Math.floor(index / outputs), index % outputs];
        const given = values.subarray(row * inputs, (row + 1) * inputs);
        const sum = given.reduce((total, value, at) => total + value * weights[unit * inputs + at], 0);
        expect(got).toBeCloseTo(sum * steps[unit] + biases[unit], 1);
      }
      expect([...beyond]).toEqual(Array(outputs).fill(0));
    }),
    { numRuns: 20 },
  );
});

test('gelu follows the function that the encoder was trained with', () => {
  const machine = machineWith();
  const values = machine.room(8);
  values.set([-50, -3, -1, -0.5, 0, 1, 2, 50]);
  machine.kernels.gelu(values.byteOffset, 8);
  expect([...values]).toEqual(
    [0, -0.004, -0.1587, -0.1543, 0, 0.8413, 1.9545, 50].map((exact) => expect.closeTo(exact)),
  );
});

test('a file of weights that was cut short is refused', () => {
  expect(() => machineWith(new Int8Array(100)).layer(24, 8)).toThrow(/weights\.bin is damaged/);
});
