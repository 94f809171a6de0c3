import type { Value } from './facts.ts';

const ENVIRONMENT: RegExp = /^(?:os\.environb?|process\.env|Bun\.env|Deno\.env)$/;
/** Functions that return all that they were given, in another form. */
const CONVERTS: RegExp =
  /^(?:dict|list|str|repr|bytes|json\.dumps|base64\.\w+encode|urllib\.parse\.(?:urlencode|quote)|JSON\.stringify|Object\.(?:entries|values|assign)|Buffer\.from|btoa|encodeURIComponent|URLSearchParams)$/;
const CONVERTS_ITSELF: RegExp = /\.(?:copy|items|values|encode|decode|toString|toObject)$/;

/** Whether this is the whole environment. A copy, an encoding or a container of it goes by the same name. */
export function isEnvironment({ name }: Value): boolean {
  return name !== undefined && ENVIRONMENT.test(name);
}

/** The environment, if it is among the parts that a value is made of. */
export function environmentAmong(parts: readonly Value[]): Value | undefined {
  const found = parts.find(isEnvironment);
  return found && { name: found.name };
}

/** The environment, if this call returns it. */
export function environmentFrom(callee: string, args: readonly Value[]): Value | undefined {
  if (CONVERTS.test(callee)) return environmentAmong(args);
  return CONVERTS_ITSELF.test(callee) ? environmentAmong([{ name: callee.replace(CONVERTS_ITSELF, '') }]) : undefined;
}
