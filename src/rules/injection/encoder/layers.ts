// The parts of a transformer. Each takes its weights from the machine in the order of eval/encoder/model.py.
import { FLOAT_BYTES, type Layer, type Machine } from './machine.ts';
import { PIECE_WIDTH as WIDTH } from './pieces.ts';

/** A row for each place of a question: what is known of its piece, and room for the blocks to work in. */
export type Sheets = Readonly<Record<'states' | 'queries' | 'keys' | 'values' | 'changes' | 'inner', Float32Array>>;

/** Lets each of the first `count` places take in the others, and changes its state. */
export type Block = (count: number) => void;

/** Brings each of the first `count` rows to a mean of zero and a variance of one, and then scales and shifts its numbers. */
export type Norm = (states: Float32Array, count: number) => void;

/** The log-odds for one of the tasks. */
export type Answer = (input: Float32Array, task: number) => number;

export const ANSWERS: number = 4;
const HIDDEN: number = 32;
const HEAD_WIDTH: number = 32;
const WIDE: number = 4 * WIDTH;
const ROW_BYTES: number = WIDTH * FLOAT_BYTES;

export function sheetsOf(machine: Machine, places: number): Sheets {
  const sheet = (): Float32Array => machine.room(places * WIDTH);
  const inner = machine.room(places * WIDE);
  return { states: sheet(), queries: sheet(), keys: sheet(), values: sheet(), changes: sheet(), inner };
}

export function normOf(machine: Machine): Norm {
  const [scales, shifts] = [machine.take(WIDTH), machine.take(WIDTH)];
  return (states, count) => {
    for (let row = 0; row < count * WIDTH; row += WIDTH) {
      const at = states.byteOffset + row * FLOAT_BYTES;
      let sum = 0;
      for (let axis = 0; axis < WIDTH; axis++) sum += states[row + axis] ?? 0;
      const mean = sum / WIDTH;
      const gain = (machine.kernels.dot(at, at, WIDTH) / WIDTH - mean * mean) ** -0.5;
      for (let axis = 0; axis < WIDTH; axis++)
        states[row + axis] = ((states[row + axis] ?? 0) - mean) * gain * (scales[axis] ?? 0) + (shifts[axis] ?? 0);
    }
  };
}

/** Turns matches into weights that add up to one. */
function soften(matches: Float64Array): void {
  let [best, total] = [Number.NEGATIVE_INFINITY, 0];
  for (let at = 0; at < matches.length; at++) best = Math.max(best, matches[at] ?? 0);
  for (let at = 0; at < matches.length; at++) {
    matches[at] = Math.exp(((matches[at] ?? 0) - best) / Math.sqrt(HEAD_WIDTH));
    total += matches[at] ?? 0;
  }
  for (let at = 0; at < matches.length; at++) matches[at] = (matches[at] ?? 0) / total;
}

/** Writes to `inner`, for each place and head, the mean of all values, weighted by how well their keys match its query. */
function attend({ kernels: { dot, add } }: Machine, sheets: Sheets, count: number): void {
  const [queries, keys, values] = [sheets.queries.byteOffset, sheets.keys.byteOffset, sheets.values.byteOffset];
  const mixed = sheets.inner.fill(0, 0, count * WIDTH).byteOffset;
  const weights = new Float64Array(count);
  for (let own = 0; own < count * ROW_BYTES; own += HEAD_WIDTH * FLOAT_BYTES) {
    const head = own % ROW_BYTES;
    for (let at = 0; at < count; at++) weights[at] = dot(queries + own, keys + at * ROW_BYTES + head, HEAD_WIDTH);
    soften(weights);
    for (let at = 0; at < count; at++) add(values + at * ROW_BYTES + head, weights[at] ?? 0, mixed + own, HEAD_WIDTH);
  }
}

export function blockOf(machine: Machine, sheets: Sheets): Block {
  const { add, gelu } = machine.kernels;
  const { states, queries, keys, values, changes, inner } = sheets;
  const square = (): Layer => machine.layer(WIDTH, WIDTH);
  const [query, key, value, attended, firstNorm] = [square(), square(), square(), square(), normOf(machine)];
  const [widen, narrow, secondNorm] = [machine.layer(WIDTH, WIDE), machine.layer(WIDE, WIDTH), normOf(machine)];
  return (count) => {
    query(states, queries, count);
    key(states, keys, count);
    value(states, values, count);
    attend(machine, sheets, count);
    attended(inner, changes, count);
    add(changes.byteOffset, 1, states.byteOffset, count * WIDTH);
    firstNorm(states, count);

    widen(states, inner, count);
    gelu(inner.byteOffset, count * WIDE);
    narrow(inner, changes, count);
    add(changes.byteOffset, 1, states.byteOffset, count * WIDTH);
    secondNorm(states, count);
  };
}

export function answerOf(machine: Machine, inputs: number): Answer {
  const [first, second] = [machine.layer(inputs, HIDDEN), machine.layer(HIDDEN, ANSWERS)];
  const [hidden, answers] = [machine.room(HIDDEN), machine.room(ANSWERS)];
  return (input, task) => {
    first(input, hidden);
    machine.kernels.gelu(hidden.byteOffset, HIDDEN);
    second(hidden, answers);
    return answers[task] ?? 0;
  };
}
