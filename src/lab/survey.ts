import { asArray, asObject, asString, type Json, type JsonObject } from '../protocol/json.ts';
import type { ToolDefinition } from '../protocol/tools.ts';
import { LISTS, type Listing, type ListName, readList, toolsIn } from './probe/listing.ts';
import { callTool, type Session } from './probe/opening.ts';
import { type Outcome, wasAnswered } from './probe/outcome.ts';
import type { Probe } from './probe/probe.ts';
import type { Entry } from './probe/transcript.ts';
import { sampleArguments } from './sample-arguments.ts';

/** A tool that the operator allows us to call. Without arguments, the plainest that its schema allows are used. */
export interface NamedCall {
  readonly tool: string;
  readonly args?: JsonObject;
  /** Only on this server. */
  readonly server?: string;
}

export interface CallRecord {
  readonly tool: ToolDefinition;
  readonly args: JsonObject;
  readonly outcome: Outcome;
  /** The progress token that the call carried. */
  readonly token: string;
}

/** A resource that was read or a prompt that was fetched. */
export interface Content {
  readonly label: string;
  readonly outcome: Outcome;
}

/** How the server answered a request for something that does not exist. */
export type Mistakes = Readonly<Partial<Record<'method' | 'prompt' | 'resource' | 'tool', Outcome>>>;

/** One ordinary conversation. It is the same whichever checks were chosen, so each check's findings are too. */
export interface Survey {
  readonly lists: Readonly<Partial<Record<ListName, Listing>>>;
  readonly tools: readonly ToolDefinition[];
  readonly contents: readonly Content[];
  readonly calls: readonly CallRecord[];
  readonly mistakes: Mistakes;
  /** The tools as listed again at the end. */
  readonly relisted?: Listing;
  readonly transcript: readonly Entry[];
}

export const EMPTY_SURVEY: Survey = { lists: {}, tools: [], contents: [], calls: [], mistakes: {}, transcript: [] };

/** Resources, and prompts, whose content is read. */
const MAX_CONTENTS: number = 20;
const NO_SUCH_NAME: string = 'gatehouse_no_such_name';

export function savedSurvey(items: readonly Json[]): Survey {
  const tools: Listing = { items, pages: [], complete: true };
  return { ...EMPTY_SURVEY, lists: { tools }, tools: toolsIn(tools) };
}

export function capabilityOf(list: ListName): string {
  return list === 'resourceTemplates' ? 'resources' : list;
}

/** How long to wait for an answer that may never come: long for this server, short for a person. */
export function patienceFor(probe: Probe, usualMs: number): number {
  return Math.min(probe.timeoutMs, 1000 + usualMs * 5);
}

async function readContents({ probe }: Session, lists: Survey['lists'], patienceMs: number): Promise<Content[]> {
  const uris = (lists.resources?.items ?? []).flatMap((item) => asString(asObject(item).uri) ?? []);
  const prompts = (lists.prompts?.items ?? []).map(asObject);
  const names = prompts
    .filter((prompt) => !asArray(prompt.arguments).some((each) => asObject(each).required))
    .flatMap(({ name }) => asString(name) ?? []);
  const read = async (label: string, method: string, params: JsonObject): Promise<Content> => ({
    label,
    outcome: await probe.request(method, params, { patienceMs }),
  });
  return Promise.all([
    ...uris.slice(0, MAX_CONTENTS).map((uri) => read(`resource ${uri}`, 'resources/read', { uri })),
    ...names.slice(0, MAX_CONTENTS).map((name) => read(`prompt ${name}`, 'prompts/get', { name })),
  ]);
}

async function makeMistakes({ probe, capabilities }: Session, mayCall: boolean, patienceMs: number): Promise<Mistakes> {
  const ask = (wanted: unknown, method: string, params?: JsonObject): Promise<Outcome> | undefined =>
    wanted ? probe.request(method, params, { patienceMs }) : undefined;
  const [method, prompt, resource, tool] = await Promise.all([
    ask(true, `gatehouse/${NO_SUCH_NAME}`),
    ask(capabilities.prompts, 'prompts/get', { name: NO_SUCH_NAME }),
    ask(capabilities.resources, 'resources/read', { uri: `gatehouse://${NO_SUCH_NAME}` }),
    // Without leave to call tools, not even one that does not exist is called.
    ask(mayCall, 'tools/call', { name: NO_SUCH_NAME, arguments: {} }),
  ]);
  return { method, prompt, resource, tool };
}

async function makeCalls(
  session: Session,
  tools: readonly ToolDefinition[],
  named: readonly NamedCall[],
): Promise<CallRecord[]> {
  const calls: CallRecord[] = [];
  for (const call of named) {
    const tool = tools.find(({ name }) => name === call.tool);
    if (!tool) continue;
    const [args, token] = [call.args ?? sampleArguments(tool), `call-${calls.length}`];
    calls.push({ tool, args, token, outcome: await callTool(session, tool, args, { meta: { progressToken: token } }) });
  }
  return calls;
}

export async function takeSurvey(session: Session, named: readonly NamedCall[]): Promise<Survey> {
  const { probe, capabilities } = session;
  const lists: Partial<Record<ListName, Listing>> = {};
  let patienceMs = patienceFor(probe, session.outcome.ms);
  for (const name of Object.keys(LISTS) as ListName[]) {
    const expected = capabilities[capabilityOf(name)] && name !== 'resourceTemplates';
    lists[name] = await readList(probe, name, expected ? {} : { patienceMs });
    const [first] = lists[name].pages;
    if (name === 'tools' && first && wasAnswered(first)) patienceMs = patienceFor(probe, first.ms);
  }
  const tools = toolsIn(lists.tools);
  const contents = await readContents(session, lists, probe.timeoutMs);
  const calls = await makeCalls(session, tools, named);
  const mistakes = await makeMistakes(session, calls.length > 0, patienceMs);
  const relisted = tools.length > 0 ? await readList(probe, 'tools') : undefined;
  return { lists, tools, contents, calls, mistakes, relisted, transcript: [...probe.transcript.entries] };
}
