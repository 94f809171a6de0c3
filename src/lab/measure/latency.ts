import { LISTS } from '../probe/listing.ts';
import { callTool, idleRequest } from '../probe/opening.ts';
import { type Outcome, succeeded } from '../probe/outcome.ts';
import type { Latency, Overhead } from '../report/model.ts';
import type { Subject } from '../subject.ts';

/** How much to measure. An operation is repeated until either bound is reached. */
export interface Sampling {
  readonly requests: number;
  /** For named tools, whose calls may cost or change something. */
  readonly calls: number;
  readonly budgetMs: number;
}

export interface Measurements {
  readonly latency: Record<string, Latency>;
  readonly overhead?: Overhead;
}

/** Enough for a median, without making a scan wait. */
const BRIEF_SAMPLING: Sampling = { requests: 20, calls: 5, budgetMs: 300 };

function rounded(value: number): number {
  return Math.round(value * 1000) / 1000;
}

/** Percentiles are by nearest rank, so each is a time that was really seen. */
export function latencyFrom(samples: readonly number[]): Latency {
  const sorted = [...samples].sort((a, b) => a - b);
  const percentile = (p: number): number => rounded(sorted[Math.ceil((p * sorted.length) / 100) - 1] ?? 0);
  const mean = sorted.reduce((sum, ms) => sum + ms, 0) / (sorted.length || 1);
  return {
    count: sorted.length,
    mean_ms: rounded(mean),
    p50_ms: percentile(50),
    p95_ms: percentile(95),
    p99_ms: percentile(99),
  };
}

/** One request at a time. Stops at the first failure, whose time says nothing about the operation. */
async function sample(operation: () => Promise<Outcome>, most: number, budgetMs: number): Promise<number[]> {
  const samples: number[] = [];
  const deadline = performance.now() + budgetMs;
  while (samples.length < most && performance.now() < deadline) {
    const outcome = await operation();
    if (!succeeded(outcome)) break;
    samples.push(outcome.ms);
  }
  return samples;
}

export async function measureLatency(subject: Subject): Promise<Measurements> {
  const { requests, calls, budgetMs } = subject.options.sampling ?? BRIEF_SAMPLING;
  const session = await subject.session();
  const latency: Record<string, Latency> = {};
  const measure = async (
    label: string,
    most: number,
    operation: () => Promise<Outcome>,
  ): Promise<Latency | undefined> => {
    const samples = await sample(operation, most, budgetMs);
    if (samples.length > 0) latency[label] = latencyFrom(samples);
    return latency[label];
  };
  const idle = await measure(session.idleMethod, requests, () =>
    idleRequest(session, { patienceMs: subject.patienceMs }),
  );
  for (const [list, method] of Object.entries(LISTS)) {
    if (session.capabilities[list]) await measure(method, requests, () => session.probe.request(method));
  }
  const shares = [];
  for (const { tool, args } of subject.survey.calls) {
    const p50_ms = (await measure(`tools/call ${tool.name}`, calls, () => callTool(session, tool, args)))?.p50_ms;
    if (idle && p50_ms)
      shares.push({ tool: tool.name, p50_ms, overhead_share: rounded(Math.min(1, idle.p50_ms / p50_ms)) });
  }
  return { latency, overhead: idle && { round_trip_ms: idle.p50_ms, calls: shares } };
}
