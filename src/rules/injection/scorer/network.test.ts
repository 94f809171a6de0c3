import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Evaluation, evaluate, Features, HIDDEN, NETWORK_BYTES, networkIn, shippedNetwork } from './network.ts';

function plainScore({ head, wide, deep }, features) {
  const sum = (list, count, weight) => list.slice(0, count).reduce((total, feature) => total + weight(feature), 0);
  let score = sum([...features.wide], features.wideCount, (feature) => wide[feature]) * head[0] + head[1];
  for (let unit = 0; unit < HIDDEN; unit++) {
    const input = sum([...features.deep], features.deepCount, (feature) => deep[feature * HIDDEN + unit]);
    score += Math.max(0, input) * head[unit + 2];
  }
  return score;
}

function add(features, values) {
  for (const value of values) {
    features.addWide(1, value);
    features.addDeep(1, value);
  }
  return features;
}

it('scores as the plain formula does, at once or in two steps', () => {
  const network = shippedNetwork('order');
  const values = fc.array(fc.integer(), { maxLength: 600, size: 'max' });
  fc.assert(
    fc.property(values, values, (first, later) => {
      const [evaluation, features] = [new Evaluation(), new Features()];
      expect(evaluation.start(network, add(features, first))).toBeCloseTo(plainScore(network, features), 6);
      expect(evaluation.resume(network, add(features, later))).toBeCloseTo(plainScore(network, features), 6);
    }),
    { numRuns: 30 },
  );
});

it('does not overflow on the most features with the greatest weights', () => {
  const network = networkIn(new ArrayBuffer(NETWORK_BYTES));
  network.deep.fill(127);
  network.head.fill(1, 2);
  expect(evaluate(network, add(new Features(), Array(2000).keys()))).toBe(1024 * 127 * HIDDEN);
});
