import type { ScanReport } from './report/model.ts';
import { type ScanOptions, scan } from './scan.ts';
import type { Target } from './target.ts';

export interface ProfileOptions extends Pick<ScanOptions, 'calls' | 'era' | 'timeoutMs' | 'stop' | 'onProgress'> {
  /** How often each operation is repeated, named calls included. Default: 100. */
  readonly samples?: number;
  /** The most time to spend on one operation. Default: 10 000. */
  readonly budgetMs?: number;
}

const NEED_A_MODEL: readonly string[] = ['call-accuracy', 'invented-tools'];

/** Latency and context cost: the evaluation checks of a scan, with enough samples for percentiles. */
export async function profile(targets: Target | readonly Target[], options: ProfileOptions = {}): Promise<ScanReport> {
  const { samples = 100, budgetMs = 10_000, ...others } = options;
  const sampling = { requests: samples, calls: samples, budgetMs };
  return {
    ...(await scan(targets, { ...others, only: ['evaluation'], skip: NEED_A_MODEL, sampling })),
    suite: 'profile',
  };
}
