import { isAbsolute, join, resolve, sep } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { globMatcher } from '../../protocol/glob.ts';
import { asObject, isArray, isObject, type Json } from '../../protocol/json.ts';
import { pathOutsideFolder } from '../../rules/gateway/path-outside-folder.ts';
import { type Crossing, isToolCall } from '../crossing.ts';
import { type Awaitable, type Ruling, rulingOn, type Stage } from '../stage.ts';

/** Arguments that name files on the gateway's own machine, and where those files may be. */
export interface PathSettings {
  /** Dotted names, such as `options.file`. Every item of a list on the way is judged. */
  readonly arguments: readonly string[];
  readonly within: readonly string[];
  /** Where the server starts a relative path from. Default: the first folder. */
  readonly relativeTo?: string;
  /** What the server may add to a name, such as `.md`. */
  readonly endings?: readonly string[];
}

/** Where an absolute path really leads, also if its end does not exist yet. Undefined if that cannot be told. */
export type Locate = (path: string) => Promise<string | undefined>;

const MAX_CHARACTERS: number = 4096;
const MAX_PATHS: number = 1000;

/** Servers differ on what these mean: `link/..` is one place to the kernel and another to `path.join`. */
const AMBIGUOUS: RegExp = /(?:^|[/\\])\.\.(?:$|[/\\])|^~(?!\$)|^file:|^[a-z][a-z\d+.-]+:\/\/|\0/i;

/** Some decoders match names without regard to case, so every such spelling is judged. */
function valuesAt(value: Json | undefined, steps: readonly string[]): Json[] {
  if (isArray(value)) return value.flatMap((item) => valuesAt(item, steps));
  if (value === undefined || value === null) return [];
  const [step, ...rest] = steps;
  if (step === undefined || !isObject(value)) return [value];
  const fold = (text: string): string => text.toUpperCase().toLowerCase();
  return Object.entries(value).flatMap(([key, member]) => (fold(key) === fold(step) ? valuesAt(member, rest) : []));
}

function isInside(path: string, folder: string | undefined): boolean {
  return folder !== undefined && (path + sep).startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Every file that a server might take the value for. One that joins paths reads even an absolute one as relative. */
function readingsOf(spellings: readonly string[], { within, relativeTo, endings = [] }: PathSettings): Set<string> {
  const start = relativeTo ?? within[0] ?? '';
  const names = spellings.flatMap((name) => ['', ...endings].map((ending) => name + ending));
  const joins = relativeTo === undefined;
  return new Set(
    names.flatMap((name) => [resolve(start, name), ...(joins && isAbsolute(name) ? [join(start, name)] : [])]),
  );
}

/** Holds the path arguments of the tools that `glob` matches to their folders, by where each path really leads. */
export function pathStage(glob: string, settings: PathSettings, locate: Locate): Stage {
  const applies = globMatcher([glob]);

  async function faultOf(value: Json, folders: readonly (string | undefined)[]): Promise<string | undefined> {
    if (typeof value !== 'string') return 'a path has to be text';
    if (value.length > MAX_CHARACTERS) return `a path may have ${MAX_CHARACTERS} characters`;
    const spellings = [value, value.trim(), percentDecoded(value)];
    if (spellings.some((name) => AMBIGUOUS.test(name))) return 'write the path without "..", "~" or a URL scheme';
    for (const reading of readingsOf(spellings, settings)) {
      const real = await locate(reading);
      if (real === undefined || !folders.some((folder) => isInside(real, folder)))
        return 'the path, with its links followed, is not inside an allowed folder';
    }
    return undefined;
  }

  async function judgeCall(crossing: Crossing): Promise<Ruling | undefined> {
    const folders = await Promise.all(settings.within.map((folder) => locate(resolve(folder))));
    for (const where of settings.arguments) {
      const values = valuesAt(asObject(crossing.body).arguments, where.split('.'));
      let reason = values.length > MAX_PATHS ? `an argument may hold ${MAX_PATHS} paths` : undefined;
      for (const value of values) reason ??= await faultOf(value, folders);
      if (reason)
        return rulingOn(crossing, [{ rule: pathOutsideFolder, reason, where, remedy: pathOutsideFolder.fix }]);
    }
    return undefined;
  }

  return {
    name: 'schema',
    judge: (crossing: Crossing): Awaitable<Ruling | undefined> =>
      isToolCall(crossing) && applies(crossing.tool) ? judgeCall(crossing) : undefined,
  };
}
