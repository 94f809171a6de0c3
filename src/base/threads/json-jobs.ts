import { stringifyJson } from '../json.ts';
import { type ParsedJson, parseJson } from '../parse-json.ts';
import type { Job } from './job.ts';

export interface Unparsed {
  readonly source: string | Uint8Array;
  readonly maxDepth: number;
  /** Whether white space of any kind may stand round it, as round a line. */
  readonly trims: boolean;
}

export function textOf(source: string | Uint8Array, trims: boolean): string {
  const text = typeof source === 'string' ? source : bufferOf(source).toString();
  return trims ? text.trim() : text;
}

/** A buffer arrives from another thread as plain bytes. */
export function bufferOf(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export const PARSE: Job<Unparsed, ParsedJson> = {
  name: 'parse',
  cost: 1 / 8,
  answersWithTree: true,
  run: ({ source, maxDepth, trims }) => parseJson(textOf(source, trims), maxDepth),
};

/** A value as one line, with its line break. */
export const WRITE: Job<unknown, Uint8Array> = {
  name: 'write',
  cost: 1 / 8,
  run: (value) => Buffer.from(`${stringifyJson(value)}\n`),
};
