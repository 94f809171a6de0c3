/** A JSON value as it crosses the wire. Values are shared between stages, so nothing mutates one. */
export type Json = null | boolean | number | string | ExactNumber | readonly Json[] | JsonObject;

export interface JsonObject {
  readonly [key: string]: Json | undefined;
}

/** Set while `stringifyJson` tries the built-in writer, which Node 20 cannot tell to write digits as they are. */
let isSerialising: boolean = false;
const HOLDS_EXACT_NUMBER: Error = new Error('the value holds an exact number');

/** A number whose digits a double would change, such as 9007199254740993 or 1.0. */
export class ExactNumber {
  readonly digits: string;

  constructor(digits: string) {
    this.digits = digits;
  }

  toString(): string {
    return this.digits;
  }

  toJSON(): number {
    if (isSerialising) throw HOLDS_EXACT_NUMBER;
    return Number(this.digits);
  }
}

/** Writes as `JSON.stringify` does. `margin` is the line break and indentation of this level, or empty with no `step`. */
function written(value: unknown, step: string, margin: string): string | undefined {
  if (value instanceof ExactNumber) return value.digits;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if ('toJSON' in value && typeof value.toJSON === 'function') return written(value.toJSON(), step, margin);
  const inner = margin + step;
  const members = Array.isArray(value)
    ? value.map((item) => written(item, step, inner) ?? 'null')
    : Object.entries(value).flatMap(([key, member]) => {
        const text = written(member, step, inner);
        return text === undefined ? [] : `${JSON.stringify(key)}:${step && ' '}${text}`;
      });
  const inside = members.length === 0 ? '' : inner + members.join(`,${inner}`) + margin;
  return Array.isArray(value) ? `[${inside}]` : `{${inside}}`;
}

/** `JSON.stringify` that keeps the digits of every `ExactNumber`. */
export function stringifyJson(value: unknown, indent: number = 0): string {
  isSerialising = true;
  try {
    return JSON.stringify(value, undefined, indent);
  } catch (error) {
    if (error !== HOLDS_EXACT_NUMBER) throw error;
    return written(value, ' '.repeat(indent), indent > 0 ? '\n' : '') ?? 'null';
  } finally {
    isSerialising = false;
  }
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
}

export function isArray(value: unknown): value is readonly Json[] {
  return Array.isArray(value);
}

const knownKeys: WeakMap<object, readonly string[]> = new WeakMap();

/** For whoever builds an object of very many members, and so has its keys at hand. */
export function rememberKeys(object: object, keys: readonly string[]): void {
  knownKeys.set(object, keys);
}

/**
 * `Object.keys`, for a walk on the main thread. V8 gathers and sorts all keys before a loop sees the first, which for an
 * object of a few megabytes takes a fifth of a second each time.
 */
export function keysOf(object: object): readonly string[] {
  return knownKeys.get(object) ?? Object.keys(object);
}

const NO_MEMBERS: JsonObject = Object.freeze({});

/** The value if it is an object, else an empty one: for reading optional members of a peer's message. */
export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : NO_MEMBERS;
}

export function asArray(value: unknown): readonly Json[] {
  return isArray(value) ? value : [];
}

export function asString(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function asNumber(value: unknown): number | undefined {
  if (value instanceof ExactNumber) return Number(value.digits);
  return typeof value === 'number' ? value : undefined;
}

/** A copy with ordinary numbers, for libraries that do not know `ExactNumber`. */
export function toPlain(value: Json | undefined): unknown {
  if (value instanceof ExactNumber) return Number(value.digits);
  if (isArray(value)) return value.map(toPlain);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, toPlain(member)]));
}

export function without(object: JsonObject, ...keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

function withSortedKeys(value: Json | undefined): Json | undefined {
  if (isArray(value)) return value.map((item) => withSortedKeys(item) ?? null);
  if (!isObject(value)) return value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, withSortedKeys(value[key])]));
}

/** One text for all values that differ only in key order: the input to pins and approval hashes. */
export function canonicalJson(value: Json | undefined, indent?: number): string {
  return stringifyJson(withSortedKeys(value) ?? null, indent);
}

/** The object with each item of one of its lists replaced or, for undefined, left out. The same object if nothing changed. */
export function mapItems(result: JsonObject, member: string, change: (item: Json) => Json | undefined): JsonObject {
  const items = asArray(result[member]);
  const kept = items.map(change).filter((item) => item !== undefined);
  const same = kept.length === items.length && kept.every((item, index) => item === items[index]);
  return same ? result : { ...result, [member]: kept };
}
