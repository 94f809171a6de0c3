import { readdirSync, readFileSync } from 'node:fs';

/** Any of these processes may end while we look at it. */
function unlessGone<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function procFile(path: string): string {
  return unlessGone(() => readFileSync(`/proc/${path}`, 'latin1')) ?? '';
}

export function childrenOf(pid: number): number[] {
  const threads = unlessGone(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  return threads.flatMap((thread) => procFile(`${pid}/task/${thread}/children`).match(/\d+/g) ?? []).map(Number);
}

function sumOfKilobytes(text: string, fields: RegExp): number {
  return [...text.matchAll(fields)].reduce((sum, [, kilobytes]) => sum + Number(kilobytes) * 1024, 0);
}

/** Pages shared after a fork count once. A process can hide that figure, and is then charged for them in full. */
function memoryOf(pid: number): number {
  return (
    sumOfKilobytes(procFile(`${pid}/smaps_rollup`), /^Pss_(?:Anon|Shmem): +(\d+)/gm) ||
    sumOfKilobytes(procFile(`${pid}/status`), /^Rss(?:Anon|Shmem):\s+(\d+)/gm)
  );
}

/** Resource limits bind each process by itself, and cgroups are rarely ours to make, so the total is counted here. */
export function memoryBelow(pid: number): number {
  return childrenOf(pid).reduce((sum, child) => sum + memoryOf(child) + memoryBelow(child), 0);
}
