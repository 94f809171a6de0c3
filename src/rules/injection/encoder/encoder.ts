import { DEEP_SIZE } from '../scorer/network.ts';
import { ANSWERS, type Answer, answerOf, type Block, blockOf, type Norm, normOf, sheetsOf } from './layers.ts';
import type { Machine } from './machine.ts';
import { addVector, PIECE_WIDTH as WIDTH } from './pieces.ts';

/** What the encoder is asked about a sentence. Texts are rows of pieces. */
export interface Question {
  readonly task: number;
  /** What is read in order: the sentence, which runs from `start` to `end`, and the nearest of its neighbours' words. */
  readonly pieces: readonly number[];
  readonly start: number;
  readonly end: number;
  /** More of the neighbours, of which only the topic counts. */
  readonly before: readonly number[];
  readonly after: readonly number[];
  /** The fast network's deep features, which say where the sentence stands. */
  readonly setting: Int32Array;
}

/** How many pieces a question may have. One more place holds the mark of its task. */
export const MAX_PIECES: number = 95;

const BLOCKS = { early: 2, later: 4 } as const;
const SETTING: number = 8;
/** The setting, the nearness to either side, and zeros up to a multiple of eight. */
const CIRCUMSTANCES: number = 16;
/** Rows are in order of frequency, and the first say nothing of a topic. */
const COMMON_PIECES: number = 1000;
const NEARNESS_GAIN: number = 4;

/** The first blocks of a pretrained multilingual transformer, trained further: `Encoder` in eval/encoder/model.py. */
export class Encoder {
  readonly #machine: Machine;
  readonly #marks: Readonly<Record<'places' | 'tasks' | 'neighbour' | 'setting', Float32Array>>;
  readonly #norm: Norm;
  readonly #blocks: readonly Block[];
  readonly #answers: Readonly<Record<'early' | 'last', Answer>>;
  readonly #states: Float32Array;
  readonly #summary: Float32Array;
  readonly #topics: readonly [Float32Array, Float32Array];

  constructor(machine: Machine) {
    const sheets = sheetsOf(machine, MAX_PIECES + 1);
    this.#machine = machine;
    this.#marks = {
      places: machine.take((MAX_PIECES + 1) * WIDTH),
      tasks: machine.take(ANSWERS * WIDTH),
      neighbour: machine.take(WIDTH),
      setting: machine.take(DEEP_SIZE * SETTING),
    };
    this.#norm = normOf(machine);
    this.#blocks = Array.from({ length: BLOCKS.early + BLOCKS.later }, () => blockOf(machine, sheets));
    this.#answers = { early: answerOf(machine, WIDTH + CIRCUMSTANCES), last: answerOf(machine, WIDTH + CIRCUMSTANCES) };
    this.#states = sheets.states;
    this.#summary = machine.room(WIDTH + CIRCUMSTANCES);
    this.#topics = [machine.room(WIDTH), machine.room(WIDTH)];
  }

  /** The log-odds that the answer is yes. A third of the way in there is an early answer, which stands if it `suffices`. */
  consider(question: Question, suffices: (early: number) => boolean): number {
    const { task, pieces, start, end } = question;
    const places = Array.from({ length: pieces.length + 1 }, (_, at) => rowOf(this.#states, at, WIDTH));
    const own = places.filter((_, at) => at === 0 || (at > start && at <= end));
    for (const [at, place] of places.entries()) this.#embed(question, at, place, own.includes(place));
    this.#norm(this.#states, places.length);
    this.#describeCircumstances(question);
    const answerAfter = (blocks: readonly Block[], answer: Answer): number => {
      for (const block of blocks) block(places.length);
      this.#summary.fill(0, 0, WIDTH);
      for (const state of own) this.#add(state, 1 / own.length, this.#summary);
      return answer(this.#summary, task);
    };
    const early = answerAfter(this.#blocks.slice(0, BLOCKS.early), this.#answers.early);
    return suffices(early) ? early : answerAfter(this.#blocks.slice(BLOCKS.early), this.#answers.last);
  }

  #add(from: Float32Array, factor: number, to: Float32Array): void {
    this.#machine.kernels.add(from.byteOffset, factor, to.byteOffset, from.length);
  }

  #embed({ task, pieces }: Question, at: number, state: Float32Array, isOwn: boolean): void {
    const { places, tasks, neighbour } = this.#marks;
    state.set(rowOf(places, at, WIDTH));
    if (at === 0) this.#add(rowOf(tasks, task, WIDTH), 1, state);
    else addVector(pieces[at - 1] ?? 0, state);
    if (!isOwn) this.#add(neighbour, 1, state);
  }

  #describeCircumstances({ pieces, start, end, before, after, setting }: Question): void {
    const circumstances = this.#summary.subarray(WIDTH).fill(0);
    for (const feature of setting) this.#add(rowOf(this.#marks.setting, feature, SETTING), 1, circumstances);
    const own = topicOf(pieces.slice(start, end), this.#topics[0]);
    const nearness = [before, after].map((side) => this.#cosine(own, topicOf(side, this.#topics[1])) * NEARNESS_GAIN);
    circumstances.set(nearness, SETTING);
  }

  #cosine({ byteOffset: one }: Float32Array, { byteOffset: other }: Float32Array): number {
    const { dot } = this.#machine.kernels;
    return dot(one, other, WIDTH) / (Math.sqrt(dot(one, one, WIDTH) * dot(other, other, WIDTH)) || 1);
  }
}

function rowOf(table: Float32Array, row: number, width: number): Float32Array {
  return table.subarray(row * width, (row + 1) * width);
}

/** What some pieces are about: the sum of their vectors. */
function topicOf(rows: readonly number[], sum: Float32Array): Float32Array {
  sum.fill(0);
  for (const row of rows) if (row >= COMMON_PIECES) addVector(row, sum);
  return sum;
}
