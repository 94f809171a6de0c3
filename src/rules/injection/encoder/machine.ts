import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { builtPath } from '../../../base/package-files.ts';
import { WASM_PAGE_BYTES, wasm } from '../../../base/wasm.ts';

/** The functions of kernels.wat. Places are offsets in bytes. Counts are multiples of four, and `inputs` of eight. */
export interface Kernels {
  fix(from: number, to: number, count: number): void;
  multiply(rows: number, count: number, matrix: number, inputs: number, outputs: number, to: number): void;
  gelu(at: number, count: number): void;
  dot(one: number, other: number, count: number): number;
  /** Adds `factor` times the numbers at `from` to those at `to`. */
  add(from: number, factor: number, to: number, count: number): void;
}

/** Writes the outputs of a matrix and its biases, for each of some rows. Both arrays come from the layer's `Machine`. */
export type Layer = (input: Float32Array, output: Float32Array, rows?: number) => void;

export const FLOAT_BYTES: number = Float32Array.BYTES_PER_ELEMENT;
const ROOM_BYTES: number = 2 << 20;
const CACHE_LINE_BYTES: number = 64;
/** How many numbers a layer can be given at once, in all rows. */
const MAX_INPUTS: number = 150_000;

/** The memory that the kernels can reach: a file of weights, handed out in the order of writing, and room to work in. */
export class Machine {
  readonly kernels: Kernels;
  readonly #path: string;
  readonly #buffer: ArrayBuffer;
  readonly #weightBytes: number;
  readonly #fixedInput: number;
  #taken = 0;
  #used: number;

  constructor(path: string) {
    const { size } = statSync(path);
    const memory = new wasm.Memory({ initial: Math.ceil((size + ROOM_BYTES) / WASM_PAGE_BYTES) });
    const module = new wasm.Module(readFileSync(builtPath('kernels.wasm')));
    this.kernels = new wasm.Instance(module, { host: { memory } }).exports as Kernels;
    this.#path = path;
    this.#buffer = memory.buffer;
    const file = openSync(path, 'r');
    this.#weightBytes = readSync(file, new Uint8Array(this.#buffer));
    closeSync(file);
    this.#used = Math.ceil(size / CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
    this.#fixedInput = this.room(MAX_INPUTS / 2).byteOffset;
  }

  /** The next numbers of the file. */
  take(count: number): Float32Array {
    this.#taken += count * FLOAT_BYTES;
    if (this.#taken > this.#weightBytes) throw new Error(`${this.#path} is damaged; install the package again`);
    return new Float32Array(this.#buffer, this.#taken - count * FLOAT_BYTES, count);
  }

  /** The next layer of the file: a byte for each weight, then the worth of a step and a bias for each output. */
  layer(inputs: number, outputs: number): Layer {
    const { fix, multiply } = this.kernels;
    const matrix = this.take((inputs * outputs) / FLOAT_BYTES + 2 * outputs).byteOffset;
    return (input, output, rows = 1) => {
      if (rows * inputs > MAX_INPUTS) throw new RangeError('a layer was given more numbers than it has room for');
      fix(input.byteOffset, this.#fixedInput, rows * inputs);
      multiply(this.#fixedInput, rows, matrix, inputs, outputs, output.byteOffset);
    };
  }

  room(count: number): Float32Array {
    this.#used += count * FLOAT_BYTES;
    return new Float32Array(this.#buffer, this.#used - count * FLOAT_BYTES, count);
  }
}
