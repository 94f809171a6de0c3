import { isArray, isObject, type Json, type JsonObject, keysOf } from './json.ts';

export type JsonPath = readonly (string | number)[];

/** Where a string stands. `path` is reused as the walk goes on, so copy it to keep it. */
export interface Place {
  readonly path: JsonPath;
  readonly isKey: boolean;
  /** The object that holds the string, directly or through arrays. */
  readonly holder: JsonObject | undefined;
}

export type StringMapper = (text: string, place: Place) => string;
export type StringVisitor = (text: string, place: Place) => void;

function mapObject(object: JsonObject, change: StringMapper, path: (string | number)[]): JsonObject {
  let entries: [string, Json | undefined][] | undefined;
  let index = 0;
  for (const key of keysOf(object)) {
    path.push(key);
    let newKey = change(key, { path, isKey: true, holder: object });
    const member = object[key];
    const value = mapValue(member, change, path, object);
    path.pop();
    if (newKey !== key || value !== member) entries ??= Object.entries(object);
    // When two keys are rewritten to the same marker, both values must survive, so the keys are kept distinct.
    if (newKey !== key && (index > 0 || Object.hasOwn(object, newKey))) newKey += ` (${index + 1})`;
    if (entries) entries[index] = [newKey, value];
    index++;
  }
  // `fromEntries` defines own properties, so a `__proto__` key stays data.
  return entries ? Object.fromEntries(entries) : object;
}

function mapValue(
  value: Json | undefined,
  change: StringMapper,
  path: (string | number)[],
  holder: JsonObject | undefined,
): Json | undefined {
  if (typeof value === 'string') return change(value, { path, isKey: false, holder });
  if (isObject(value)) return mapObject(value, change, path);
  if (!isArray(value)) return value;
  let items: Json[] | undefined;
  for (let index = 0; index < value.length; index++) {
    path.push(index);
    const item = mapValue(value[index], change, path, holder);
    path.pop();
    if (item === value[index]) continue;
    items ??= [...value];
    items[index] = item ?? null;
  }
  return items ?? value;
}

/** Rewrites every string and key. Returns the very same value when nothing changed, so `===` tells. */
export function mapStrings<Value extends Json | undefined>(value: Value, change: StringMapper): Value {
  return mapValue(value, change, [], undefined) as Value;
}

function visitValue(
  value: Json | undefined,
  visit: StringVisitor,
  path: (string | number)[],
  holder: JsonObject | undefined,
): void {
  if (typeof value === 'string') visit(value, { path, isKey: false, holder });
  else if (isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      path.push(index);
      visitValue(value[index], visit, path, holder);
      path.pop();
    }
  } else if (isObject(value)) {
    for (const key of keysOf(value)) {
      path.push(key);
      visit(key, { path, isKey: true, holder: value });
      visitValue(value[key], visit, path, value);
      path.pop();
    }
  }
}

/** Visits every string and key, in the order of `mapStrings`. */
export function forEachString(value: Json | undefined, visit: StringVisitor): void {
  visitValue(value, visit, [], undefined);
}

/** Whether any string or key passes the test. Far cheaper than `forEachString`, which keeps track of places. */
export function someString(value: Json | undefined, test: (text: string, isKey: boolean) => boolean): boolean {
  if (typeof value === 'string') return test(value, false);
  if (isArray(value)) return value.some((item) => someString(item, test));
  return isObject(value) && keysOf(value).some((key) => test(key, true) || someString(value[key], test));
}

/** `edits[0].newText`, as a person would write it. */
export function formatPath(path: JsonPath): string {
  return path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index === 0 ? step : `.${step}`)).join('');
}

/** One text for all that a decoder which ignores case takes as equal. Upper case comes first: `ſ` folds only that way. */
export function foldCase(text: string): string {
  return text.replaceAll('İ', 'i').replaceAll('ẞ', 'ß').toUpperCase().toLowerCase();
}

/** The string at a place that `formatPath` has spelled. */
export function stringAt(value: Json | undefined, where: string | undefined): string | undefined {
  let found: string | undefined;
  if (where === undefined) return undefined;
  forEachString(value, (text, { path, isKey }) => {
    if (!isKey && found === undefined && formatPath(path) === where) found = text;
  });
  return found;
}
