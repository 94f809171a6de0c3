import type { LiveTarget } from '../target.ts';
import { type Cases, casesOf } from '../verify/cases.ts';
import { type Replay, type ReplayOptions, replay } from '../verify/replay.ts';
import type { Assessment } from './assess.ts';
import { type Policy, policyFor, type Setbacks } from './policy.ts';

export interface ProvenPolicy {
  readonly policy: Policy;
  readonly cases: Cases;
  readonly direct: Replay;
  readonly guarded: Replay;
}

/** Runs `use` with a gateway that enforces the policy. To the lab that is one more target. */
export type WithGateway = (policy: Policy, use: (gateway: LiveTarget) => Promise<Replay>) => Promise<Replay>;

/** The first policy, one without confinement, and one with holds. */
const MAX_ROUNDS: number = 3;

function setbacksAfter(guarded: Replay, policy: Policy, earlier: Setbacks): Setbacks {
  const broken = guarded.calls.filter(({ status }) => status === 'broken').map(({ tool }) => tool);
  const open = guarded.cases.filter(({ status }) => status === 'open').map(({ tool }) => tool);
  // Confinement bears on every tool, so it is the first suspect.
  if (policy.confineTo !== undefined && (broken.length > 0 || guarded.problem))
    return { ...earlier, confinement: true };
  const overTight = broken.filter((tool) => Object.hasOwn(policy.constraints, tool));
  return { ...earlier, tools: [...new Set([...earlier.tools, ...open, ...overTight])] };
}

/**
 * Writes a policy and tries it, with the probes that were held out of the assessment too. Where a measure lets a probe
 * through or stops an ordinary call, the tool is held for a person instead, and the result is tried again.
 */
export async function provePolicy(
  assessment: Assessment,
  target: LiveTarget,
  withGateway: WithGateway,
  options: Omit<ReplayOptions, 'server'>,
): Promise<ProvenPolicy> {
  const candidates = casesOf(assessment);
  const replaying = { ...options, server: target };
  const direct = await replay(candidates, target, replaying);
  const cases = {
    ...candidates,
    calls: candidates.calls.filter((_, index) => direct.calls[index]?.status === 'works'),
  };
  let setbacks: Setbacks = { tools: [], confinement: target.kind !== 'process' };
  for (let round = 1; ; round++) {
    const policy = policyFor(assessment, setbacks);
    const guarded = await withGateway(policy, (gateway) => replay(cases, gateway, replaying));
    const next = setbacksAfter(guarded, policy, setbacks);
    const isSettled = next.confinement === setbacks.confinement && next.tools.length === setbacks.tools.length;
    if (isSettled || round === MAX_ROUNDS)
      return {
        policy,
        cases,
        direct: { ...direct, calls: direct.calls.filter(({ status }) => status === 'works') },
        guarded,
      };
    setbacks = next;
  }
}
