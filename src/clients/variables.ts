import type { ConfigFile } from './config-file.ts';
import type { ServerEntry } from './entries.ts';
import type { Launch } from './launch.ts';
import { type Machine, projectOf } from './locations.ts';

export type Resolved =
  | { readonly launch: Launch; readonly cwd: string }
  /** A reference that has no value outside the client, such as `${input:token}`. */
  | { readonly missing: string };

const BRACED: RegExp = /\$\{(?:env:)?([^{}:]+(?::[^{}-][^{}]*)?)(?::-([^{}]*))?\}|\{env:(\w+)\}/g;
/** Gemini CLI alone also fills in `$VAR` and `%VAR%`. */
const BRACED_OR_BARE: RegExp = new RegExp(`${BRACED.source}|\\$([A-Za-z_]\\w*)|%([A-Za-z_]\\w+)%`, 'g');

/** Codex names variables in fields of their own; here they become references like the other clients'. */
function withNamedVariables(server: Launch, { settings }: ServerEntry): Launch {
  const reference = (name: unknown): string => `\${${name}}`;
  if (server.kind === 'local') {
    const passed = [settings.env_vars ?? []].flat().map((name) => [name, reference(`${name}:-`)]);
    return { ...server, env: { ...Object.fromEntries(passed), ...server.env } };
  }
  const { bearer_token_env_var: bearer, env_http_headers: named } = settings;
  const headers = Object.entries(named ?? {}).map(([header, name]) => [header, reference(name)]);
  if (bearer) headers.push(['Authorization', `Bearer ${reference(bearer)}`]);
  return { ...server, headers: { ...server.headers, ...Object.fromEntries(headers) } };
}

/** A server as its client would start it. */
export function resolveServer(
  { location }: ConfigFile,
  entry: ServerEntry,
  server: Launch,
  machine: Machine,
): Resolved {
  const folder = entry.project ?? (location.scope === 'project' ? projectOf(location) : machine.project);
  const values = new Map(Object.entries({ ...machine.env, userHome: machine.home, workspaceFolder: folder }));
  let missing: string | undefined;
  const fill = (text: string): string =>
    text.replace(location.client === 'gemini' ? BRACED_OR_BARE : BRACED, (whole, braced, fallback, ...others) => {
      const name = braced ?? others.slice(0, 3).find((other) => typeof other === 'string');
      const value = values.get(name) || (fallback ?? values.get(name));
      if (value === undefined) missing ??= whole;
      return value ?? whole;
    });
  const fillAll = (texts: Readonly<Record<string, string>>): Record<string, string> =>
    Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, fill(text)]));
  const named = withNamedVariables(server, entry);
  const launch: Launch =
    named.kind === 'local'
      ? { kind: 'local', words: named.words.map(fill), env: fillAll(named.env) }
      : { kind: 'remote', url: fill(named.url), headers: fillAll(named.headers) };
  const cwd = typeof entry.settings.cwd === 'string' ? fill(entry.settings.cwd) : folder;
  return missing === undefined ? { launch, cwd } : { missing };
}
