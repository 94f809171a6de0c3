import { asObject, asString, type JsonObject } from '../../protocol/json.ts';
import type { JsonPath, Place } from '../../protocol/strings.ts';
import type { ToolDefinition } from '../../protocol/tools.ts';
import type { Access } from './paths.ts';

/** What a tool does with a string. The same words are an attack as a command and harmless in a README. */
export type Role = 'command' | 'code' | 'path' | 'url' | 'content' | 'search' | 'prose' | 'unknown';

export interface ToolContext {
  readonly tool?: string;
  readonly definition?: ToolDefinition;
}

function oneOf(words: string): RegExp {
  return new RegExp(`\\b(?:${words.replaceAll(' ', '|')})\\b`);
}

function endingIn(words: string): RegExp {
  return new RegExp(`\\b(?:${words.replaceAll(' ', '|')})s?$`);
}

const ROLE_BY_NAME: readonly (readonly [RegExp, Role])[] = [
  [/^(?:old|new) (?:str|string|text|code|source|line)s?$|^file text$/, 'content'],
  [endingIn('command cmd cmdline commandline command.line shell bash powershell exec argv entrypoint'), 'command'],
  [/^(?:(?:source|python|py|js|javascript|node|shell|bash) )?(?:code|script|snippet|program)$/, 'code'],
  [/^(?:python|javascript|js|expression|function)$/, 'code'],
  [endingIn('path file filename filepath file.name dir directory directories folder cwd root'), 'path'],
  [endingIn('destination dest src attachment'), 'path'],
  [endingIn('url uri href link endpoint host hostname ip webhook domain proxy'), 'url'],
  [endingIn('content patch diff replacement html markdown template'), 'content'],
  [endingIn('query queries q pattern regex search keyword term filter glob'), 'search'],
  [endingIn('message body text title description comment subject summary note prompt thought question'), 'prose'],
];

const ROLE_BY_DESCRIPTION: readonly (readonly [RegExp, Role])[] = [
  [/\b(?:shell|bash|terminal|cli) command|\bcommand(?: line)? to (?:run|execute)/i, 'command'],
  [/\b(?:code|script|program) to (?:be )?(?:run|exec|eval)/i, 'code'],
  [/^(?:the |an? )?(?:absolute |relative |full )?(?:file ?)?path\b/i, 'path'],
  [/^(?:the |an? )?(?:url|uri|host)\b/i, 'url'],
];

const RUNS: RegExp = oneOf('run exec execute eval evaluate repl interpreter sandbox');
const RUNS_SHELL: RegExp = oneOf('shell bash sh zsh terminal powershell cmd command process ssh');
const RUNS_CODE: RegExp = oneOf('code script python py javascript js node repl cell');
const WRITES: RegExp = oneOf('write edit create save append insert replace patch update put push move rename copy');
const DELETES: RegExp = oneOf('delete remove rm rmdir unlink');
const STUDIES_CODE: RegExp = oneOf('lint format analy[sz]e review explain search scan check validate render convert');
/** Names that say nothing, so that the tool's name has to. */
const GENERIC_NAME: RegExp = /^(?:input|stdin|source|text|data|line|keys|args|arguments|query|payload|)$/;

const MAX_NAME_LENGTH: number = 128;
const MAX_DESCRIPTION_LENGTH: number = 400;

/** `newText`, `new_text` and `new-text` as `new text`. */
export function wordsOf(name: string): string {
  return name
    .slice(-MAX_NAME_LENGTH)
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/[\W_]+/g, ' ')
    .toLowerCase();
}

/** The key under which a string stands, directly or in a list. */
export function nameAt(path: JsonPath): string {
  return path.findLast((step) => typeof step === 'string') ?? '';
}

/** The part of the tool's input schema that describes a place, as far as plain nesting leads. */
export function schemaAt(path: JsonPath, { definition }: ToolContext): JsonObject {
  let schema = asObject(definition?.inputSchema);
  for (const step of path)
    schema = asObject(typeof step === 'number' ? schema.items : asObject(schema.properties)[step]);
  return schema;
}

export function descriptionOf(described: JsonObject | undefined): string {
  return asString(described?.description)?.slice(0, MAX_DESCRIPTION_LENGTH) ?? '';
}

export function runsShell({ tool = '' }: ToolContext): boolean {
  const words = wordsOf(tool);
  return RUNS_SHELL.test(words) && !STUDIES_CODE.test(words);
}

export function runsCode({ tool = '' }: ToolContext): boolean {
  const words = wordsOf(tool);
  return RUNS.test(words) && RUNS_CODE.test(words);
}

export function accessOf({ tool = '' }: ToolContext): Access {
  const words = wordsOf(tool);
  if (DELETES.test(words)) return 'delete';
  return WRITES.test(words) ? 'write' : 'read';
}

function keepsCode(context: ToolContext): boolean {
  const words = wordsOf(context.tool ?? '');
  if (RUNS.test(words) || /\b(?:runs?|executes?|evaluates?)\b/i.test(descriptionOf(context.definition))) return false;
  return WRITES.test(words) || STUDIES_CODE.test(words);
}

export function roleOf({ path, isKey }: Place, context: ToolContext): Role {
  if (isKey) return 'unknown';
  const name = wordsOf(nameAt(path));
  if (GENERIC_NAME.test(name)) {
    if (runsCode(context)) return /^(?:input|source|text|)$/.test(name) ? 'code' : 'unknown';
    if (runsShell(context) && name !== 'query') return 'command';
    if (/^(?:text|data|source)$/.test(name) && /file/i.test(context.tool ?? '')) {
      return name === 'source' ? 'path' : 'content';
    }
  }
  const named = ROLE_BY_NAME.find(([pattern]) => pattern.test(name))?.[1];
  if (named === 'code' && keepsCode(context)) return 'content';
  if (named) return named;
  const schema = schemaAt(path, context);
  if (schema.format === 'uri') return 'url';
  const description = descriptionOf(schema);
  return (description && ROLE_BY_DESCRIPTION.find(([pattern]) => pattern.test(description))?.[1]) || 'unknown';
}
