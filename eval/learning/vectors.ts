import type { Random } from './random.ts';

export type Vector = Float32Array;

export function dot(one: Vector, other: Vector): number {
  let sum = 0;
  for (let axis = 0; axis < one.length; axis++) sum += (one[axis] ?? 0) * (other[axis] ?? 0);
  return sum;
}

function addTo(sum: Vector, vector: Vector, factor: number): void {
  for (let axis = 0; axis < sum.length; axis++) sum[axis] = (sum[axis] ?? 0) + (vector[axis] ?? 0) * factor;
}

export function unit(vector: Vector): Vector {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return vector.map((value) => value / length);
}

export function centred(vectors: readonly Vector[]): Vector[] {
  const mean = new Float32Array(vectors[0]?.length ?? 0);
  for (const vector of vectors) addTo(mean, vector, 1 / vectors.length);
  return vectors.map((vector) => vector.map((value, axis) => value - (mean[axis] ?? 0)));
}

/** The directions in which centred vectors vary most, by power iteration. */
export function principalAxes(vectors: readonly Vector[], count: number, random: Random): Vector[] {
  const axes: Vector[] = [];
  while (axes.length < count) {
    let axis = random.pick(vectors);
    for (let round = 0; round < 25; round++) {
      const next = new Float32Array(axis.length);
      for (const vector of vectors) addTo(next, vector, dot(vector, axis));
      for (const found of axes) addTo(next, found, -dot(next, found));
      axis = unit(next);
    }
    axes.push(axis);
  }
  return axes;
}

export function nearest(centres: readonly Vector[], vector: Vector): number {
  let best = 0;
  let bestScore = Number.NEGATIVE_INFINITY;
  for (const [index, centre] of centres.entries()) {
    const score = dot(centre, vector);
    if (score > bestScore) [best, bestScore] = [index, score];
  }
  return best;
}

/** Spherical k-means. */
export function clusterCentres(vectors: readonly Vector[], count: number, rounds: number, random: Random): Vector[] {
  let centres = random.shuffled(vectors).slice(0, count);
  for (let round = 0; round < rounds; round++) {
    const sums = centres.map((centre) => centre.map((value) => value / 100));
    for (const vector of vectors) addTo(sums[nearest(centres, vector)] ?? vector, vector, 1);
    centres = sums.map(unit);
  }
  return centres;
}
