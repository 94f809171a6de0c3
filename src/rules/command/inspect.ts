import { asString, isArray, type Json, type JsonObject } from '../../protocol/json.ts';
import { forEachString, formatPath, type Place } from '../../protocol/strings.ts';
import type { ToolDefinition } from '../../protocol/tools.ts';
import type { Detection, RuleFilter } from '../rule.ts';
import { commandLineAt } from './command-line.ts';
import type { CommandRule, Effects } from './effects.ts';
import { COMMAND_RULES } from './index.ts';
import { type Setting, ValueReader } from './read-value.ts';
import { accessOf, type Role, roleOf } from './roles.ts';

export interface ArgumentContext {
  readonly tool?: string;
  readonly definition?: ToolDefinition;
  readonly rulesOn: RuleFilter;
  /** Absolute paths of the gateway's state folder and config file. */
  readonly ownPaths?: readonly string[];
  /** What `~` and `$HOME` stand for. */
  readonly homeFolder?: string;
}

/** A word, too short to be an encoded payload or a numeric address: most keys and many values. */
const INERT: RegExp = /^[\w-]{0,7}$/;
const MAX_JSON_LAYERS: number = 4;

function settingOf(holder: JsonObject | undefined, context: ArgumentContext): Setting {
  return {
    access: accessOf(context),
    folder: asString(holder?.cwd ?? holder?.workdir ?? holder?.working_directory ?? holder?.workingDirectory),
    file: asString(holder?.path ?? holder?.file_path ?? holder?.filePath ?? holder?.filename ?? holder?.file),
  };
}

function parseEmbedded(text: string): Json | undefined {
  if (!/^\s{0,64}(?:\{\s{0,64}"|\[\s{0,64}["{])/.test(text)) return undefined;
  try {
    // The reviver bounds nothing itself, but it fails on nesting too deep for the walk that follows.
    return JSON.parse(text, (_key, value) => value);
  } catch {
    return undefined;
  }
}

/** The gravest detection of each rule so far. */
class Inspection {
  readonly found: Map<CommandRule, Detection> = new Map();
  private readonly context: ArgumentContext;

  constructor(context: ArgumentContext) {
    this.context = context;
  }

  walk(args: Json | undefined, outer: readonly string[]): void {
    forEachString(args, (value, place) => {
      const line = commandLineAt(value, place, this.context);
      if (line === undefined && (place.isKey ? /^[\w-]*$/ : INERT).test(value)) return;
      const role = line === undefined ? roleOf(place, this.context) : 'command';
      const embedded = role === 'content' || outer.length >= MAX_JSON_LAYERS ? undefined : parseEmbedded(value);
      if (embedded !== undefined) {
        this.walk(role === 'command' && isArray(embedded) ? { argv: embedded } : embedded, [
          ...outer,
          formatPath(place.path),
        ]);
      }
      this.judge(line ?? value, role, place, outer);
    });
  }

  private judge(text: string, role: Role, place: Place, outer: readonly string[]): void {
    const { homeFolder, ownPaths = [], rulesOn } = this.context;
    const effects: Effects = {
      commands: [],
      paths: [],
      hosts: [],
      sources: [],
      overflowed: false,
      homeFolder,
      ownPaths,
    };
    new ValueReader(effects, settingOf(place.holder, this.context)).read(text, role);
    if (effects.paths.length + effects.hosts.length + effects.sources.length === 0) return;
    for (const rule of COMMAND_RULES) {
      const earlier = this.found.get(rule);
      if (earlier && !earlier.strictOnly) continue;
      const hits = rule.detect(effects);
      const hit = hits.find(({ strictOnly }) => !strictOnly) ?? hits[0];
      if (!hit || (earlier && hit.strictOnly) || !rulesOn(rule)) continue;
      // A hostile key is not repeated to the model: its object is named.
      const where = [...outer, formatPath(place.isKey ? place.path.slice(0, -1) : place.path)]
        .filter(Boolean)
        .join('.');
      this.found.set(rule, { ...hit, rule, where: where || undefined });
    }
  }
}

/**
 * What the built-in patterns find in a call's arguments: at most one detection a rule, those that every profile
 * acts on first. Time and memory are linear in the size of the arguments.
 */
export function inspectArguments(args: Json | undefined, context: ArgumentContext): readonly Detection[] {
  const inspection = new Inspection(context);
  inspection.walk(args, []);
  return [...inspection.found.values()].sort((a, b) => Number(a.strictOnly ?? false) - Number(b.strictOnly ?? false));
}
