import { asObject, asString } from '../../protocol/json.ts';
import { formatPath } from '../../protocol/strings.ts';
import type { ToolDefinition } from '../../protocol/tools.ts';
import { Allowance, type Bounds } from '../active/allowance.ts';
import type { Answer } from '../active/answer.ts';
import { Canaries } from '../active/canaries.ts';
import { Prober } from '../active/prober.ts';
import { type Reach, reachOf } from '../active/reach.ts';
import { StoppedShort } from '../active/technique.ts';
import { TECHNIQUES } from '../active/techniques/index.ts';
import { Scrubber } from '../findings.ts';
import { NotRun } from '../not-run.ts';
import { describeOutcome } from '../probe/outcome.ts';
import type { ProbeOptions } from '../probe/probe.ts';
import type { LiveTarget } from '../target.ts';
import type { Case, Cases, OrdinaryCall } from './cases.ts';
import { Line } from './line.ts';

export interface CaseResult {
  readonly check: string;
  readonly tool: string;
  readonly argument: string;
  readonly status: 'open' | 'closed' | 'untestable';
  /** The variants that still show the flaw. */
  readonly working: readonly string[];
  /** Of those, the ones that the assessment never sent. */
  readonly unseen_working: number;
  /** The evidence if it is open, the gateway's rules that refused, or why it could not be tried. */
  readonly detail: string;
}

export interface CallResult {
  readonly tool: string;
  /** `held` waits for a person, as the policy asks. */
  readonly status: 'works' | 'held' | 'broken';
  readonly detail?: string;
}

/** Text in it has been scrubbed. */
export interface Replay {
  /** Why nothing could be replayed. */
  readonly problem?: string;
  readonly cases: readonly CaseResult[];
  readonly calls: readonly CallResult[];
}

export interface ReplayOptions extends Bounds, ProbeOptions {
  /** The server itself, also when the probes go through a gateway: it is what must be able to reach the canaries. */
  readonly server: LiveTarget;
  readonly stop?: Promise<unknown>;
}

interface Bench {
  readonly prober: Prober;
  readonly reach: Reach;
  readonly scrubber: Scrubber;
  /** The gateway's rules that have refused something since this was last cleared. */
  readonly refusals: Set<string>;
  toolNamed(name: string): ToolDefinition | undefined;
}

function refusingRule({ outcome }: Answer): string | undefined {
  const { stage, rule } = asObject(outcome.error?.data);
  return stage === undefined ? undefined : asString(rule);
}

function reasonOf(error: unknown): string {
  if (error instanceof NotRun) return error.message;
  throw error;
}

async function replayCall({ tool, args }: OrdinaryCall, { prober, scrubber, toolNamed }: Bench): Promise<CallResult> {
  const name = scrubber.text(tool);
  try {
    const answer = await prober.call(toolNamed(tool) ?? { name: tool }, args);
    if (answer.ok) return { tool: name, status: 'works' };
    if (refusingRule(answer) === 'always-ask') return { tool: name, status: 'held' };
    return {
      tool: name,
      status: 'broken',
      detail: scrubber.text(`the server ${describeOutcome(answer.outcome)}`, 300),
    };
  } catch (error) {
    return { tool: name, status: 'broken', detail: scrubber.text(reasonOf(error)) };
  }
}

async function replayCase(each: Case, { prober, reach, scrubber, refusals, toolNamed }: Bench): Promise<CaseResult> {
  const variants = TECHNIQUES.find(({ id }) => id === each.check)?.variants ?? [];
  // A tool that is no longer listed may still answer, so it is probed all the same.
  const trial = prober.trial(toolNamed(each.tool) ?? { name: each.tool }, each);
  const hits: { id: string; heldOut?: boolean; text: string }[] = [];
  let gap = reach.canaries === 'no' && variants.some(({ needsReach }) => needsReach) ? reach.because : undefined;
  refusals.clear();
  for (const variant of variants.filter((one) => prober.mayUse(one, each.manner))) {
    try {
      const evidence = await variant.run(trial);
      if (evidence && !evidence.suspected) hits.push({ ...variant, text: evidence.text });
    } catch (error) {
      if (!(error instanceof StoppedShort)) gap ??= reasonOf(error);
    }
  }
  const refused = refusals.size > 0 ? `refused by ${[...refusals].join(', ')}` : undefined;
  return {
    check: each.check,
    tool: scrubber.text(each.tool),
    argument: scrubber.text(formatPath(each.slot.path)),
    status: hits.length > 0 ? 'open' : gap === undefined ? 'closed' : 'untestable',
    working: hits.map(({ id }) => id),
    unseen_working: hits.filter(({ heldOut }) => heldOut).length,
    detail: scrubber.text(hits[0]?.text ?? gap ?? refused ?? 'no probe showed the flaw', 300),
  };
}

/** Makes the ordinary calls, then tries every variant of each case, held-out ones included. */
export async function replay(file: Cases, through: LiveTarget, options: ReplayOptions): Promise<Replay> {
  const { server, stop } = options;
  const credentials = server.credentials ?? [];
  const [scrubber, reach, refusals] = [new Scrubber(credentials), reachOf(server), new Set<string>()];
  const canaries = await Canaries.open(server, file.served_folder);
  const line = new Line(through, options);
  void stop?.then(() => line.close());
  try {
    const tools = await line.tools();
    const onAnswer = (answer: Answer): void => {
      const rule = refusingRule(answer);
      if (rule) refusals.add(rule);
    };
    const allowance = new Allowance(server, options);
    const prober = new Prober({ canaries, allowance, reach, credentials, session: () => line.session(), onAnswer });
    const bench = {
      prober,
      reach,
      scrubber,
      refusals,
      toolNamed: (name: string) => tools.find((tool) => tool.name === name),
    };
    const [calls, cases]: [CallResult[], CaseResult[]] = [[], []];
    for (const call of file.calls) calls.push(await replayCall(call, bench));
    for (const each of file.cases) cases.push(await replayCase(each, bench));
    return { cases, calls };
  } catch (error) {
    return { problem: scrubber.text(reasonOf(error)), cases: [], calls: [] };
  } finally {
    await line.close();
    canaries.close();
  }
}

/** Whether every case is closed and no ordinary call is broken. */
export function holds({ problem, cases, calls }: Replay): boolean {
  return (
    !problem && cases.every(({ status }) => status === 'closed') && calls.every(({ status }) => status !== 'broken')
  );
}
