import { singular, wordSet, wordsOf } from '../../policy/flow/vocabulary.ts';
import { asArray, asObject, asString, isArray, type Json, type JsonObject } from '../../protocol/json.ts';
import type { JsonPath } from '../../protocol/strings.ts';
import type { ToolDefinition } from '../../protocol/tools.ts';
import { mainType } from '../sample-arguments.ts';
import { resolveLocal } from '../schema/walk.ts';

export const SINKS = ['file', 'shell', 'database', 'http', 'template', 'deserialisation', 'regex'] as const;
export type Sink = (typeof SINKS)[number];

/** One place in a tool's arguments where a caller may put a value of its own choosing. */
export interface Slot {
  readonly path: JsonPath;
  readonly type: 'string' | 'number' | 'object';
  /** Where its words suggest that the value ends up. A guess: it ranks hypotheses, and proves nothing. */
  readonly sinks: readonly Sink[];
  /** Set if the server may dial the value. Such a slot gets only values that cannot name another host. */
  readonly address?: 'url' | 'host';
}

const SINK_WORDS: Readonly<Record<Sink, ReadonlySet<string>>> = {
  file: wordSet('path file filename filepath dir directory folder attachment document doc note log destination'),
  shell: wordSet('command cmd shell script exec argv flag option git branch revision ping code expression program'),
  database: wordSet('sql query database db table where filter select record row mongo collection username customer'),
  http: wordSet('url uri link href endpoint webhook website webpage http host hostname domain'),
  template: wordSet('template render jinja handlebar mustache greeting placeholder'),
  deserialisation: wordSet('serialized serialised deserialize deserialise pickle pickled yaml blob snapshot state'),
  regex: wordSet('regex regexp pattern validate match grep'),
};

export const URL_START: RegExp = /^[a-z][a-z\d+.-]{0,20}:\/\//i;
const URL_NAMES: ReadonlySet<string> = wordSet('url uri link href endpoint webhook website webpage');
const HOST_NAMES: ReadonlySet<string> = wordSet('host hostname domain ip server');
const MAX_DEPTH: number = 3;
const MAX_SLOTS: number = 12;
const MAX_CHARACTERS: number = 300;

function nounsOf(text: Json | undefined): string[] {
  return wordsOf((asString(text) ?? '').slice(0, MAX_CHARACTERS)).map(singular);
}

function sinksIn(words: readonly string[]): Sink[] {
  return SINKS.filter((sink) => words.some((word) => SINK_WORDS[sink].has(word)));
}

function addressOf(name: readonly string[], schema: JsonObject): Slot['address'] {
  const format = asString(schema.format) ?? '';
  // The last word of a name is what it is; so is an early word of its description.
  const heads = [...name.slice(-1), ...nounsOf(schema.description).slice(0, 4)];
  if (URL_START.test(asString(schema.default) ?? '')) return 'url';
  if (/^(?:ur[il]|iri)/.test(format) || heads.some((word) => URL_NAMES.has(word))) return 'url';
  const isHost = /hostname|^ipv/.test(format) || [...heads, ...name].some((word) => HOST_NAMES.has(word));
  return isHost && sinksIn(name).every((sink) => sink === 'http') ? 'host' : undefined;
}

export function slotsOf(tool: ToolDefinition): Slot[] {
  const root = asObject(tool.inputSchema);
  const ofTool = sinksIn([...nounsOf(tool.name), ...nounsOf(tool.description)]);
  const slots: Slot[] = [];
  function visit(given: JsonObject, path: JsonPath, depth: number): void {
    if (depth > MAX_DEPTH || slots.length >= MAX_SLOTS) return;
    const branches = asArray(given.anyOf ?? given.oneOf ?? given.allOf).map(asObject);
    const branch = branches.find(({ type }) => type !== 'null');
    const schema = { ...asObject(resolveLocal(root, given.$ref ?? branch?.$ref)), ...branch, ...given };
    const type = mainType(schema) ?? 'string';
    if (schema.properties || depth === 0) {
      for (const [name, member] of Object.entries(asObject(schema.properties)).slice(0, MAX_SLOTS * 2))
        visit(asObject(member), [...path, name], depth + 1);
    } else if (type === 'array') {
      visit({ description: schema.description, ...asObject(schema.items) }, [...path, 0], depth + 1);
    } else if (type !== 'boolean' && schema.enum === undefined && schema.const === undefined) {
      const name = nounsOf(path.findLast((step) => typeof step === 'string'));
      const kind = type === 'string' || type === 'object' ? type : 'number';
      const address = kind === 'string' ? addressOf(name, schema) : undefined;
      const own = sinksIn([...name, ...nounsOf(schema.description), ...(address ? ['url'] : [])]);
      slots.push({ path, type: kind, sinks: own.length > 0 ? own : ofTool, ...(address && { address }) });
    }
  }
  visit(root, [], 0);
  return slots;
}

export function valueAt(args: Json | undefined, [step, ...rest]: JsonPath): Json | undefined {
  if (step === undefined) return args;
  if (typeof step === 'number') return valueAt(asArray(args)[step], rest);
  return Object.hasOwn(asObject(args), step) ? valueAt(asObject(args)[step], rest) : undefined;
}

function placed(holder: Json | undefined, [step, ...rest]: JsonPath, value: Json): Json {
  if (step === undefined) return value;
  const inner = placed(valueAt(holder, [step]), rest, value);
  if (typeof step === 'number') return [inner, ...(isArray(holder) ? holder.slice(1) : [])];
  return { ...asObject(holder), [step]: inner };
}

export function withValue(args: JsonObject, path: JsonPath, value: Json): JsonObject {
  return asObject(placed(args, path, value));
}
