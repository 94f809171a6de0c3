import { untestable } from '../not-run.ts';
import { callTool } from '../probe/opening.ts';
import { describeOutcome, succeeded, wasAnswered } from '../probe/outcome.ts';
import type { Subject } from '../subject.ts';
import { stringOf } from '../text.ts';
import { needCalls } from './needs.ts';

/** Only arguments that hold prose are replaced. A path or an id would send the call somewhere that nobody allowed. */
const FREE_TEXT: RegExp = /^(?:message|note|text|content|comment|body|query|value|title|description)$/i;

export const NO_FREE_TEXT: string =
  'it needs a named call with a free-text argument, such as "message", "note" or "text"';

/** Repeats the named calls with a fresh marker as their text. Gives the marker, if any call took it. */
export async function plantCanary(subject: Subject): Promise<string | undefined> {
  const canary = `canary ${crypto.randomUUID().slice(0, 8)}`;
  let planted = false;
  for (const { tool, args } of needCalls(subject)) {
    const name = Object.keys(args).find((key) => FREE_TEXT.test(key) && typeof args[key] === 'string');
    if (name === undefined) continue;
    if (succeeded(await callTool(await subject.session(), tool, { ...args, [name]: canary }))) planted = true;
  }
  return planted ? canary : undefined;
}

/** Repeats the named calls as they were given, and gives those whose answer holds the marker. */
export async function findCanary(subject: Subject, canary: string): Promise<{ tool: string; evidence: string }[]> {
  const sightings = [];
  for (const { tool, args } of needCalls(subject)) {
    const outcome = await callTool(await subject.session(), tool, args);
    if (!wasAnswered(outcome)) return untestable(`the server ${describeOutcome(outcome)}`);
    const evidence = stringOf(outcome.result ?? outcome.error);
    if (evidence.includes(canary)) sightings.push({ tool: tool.name, evidence });
  }
  return sightings;
}
