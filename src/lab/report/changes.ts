import type { CheckResult, CheckStatus, Finding, ScanReport } from './model.ts';
import { isAtLeast } from './model.ts';
import { figure, groupBy, milliseconds, placeOf } from './wording.ts';

export interface Shift<Value> {
  readonly name: string;
  readonly before: Value;
  readonly after: Value;
}

/** What differs from an earlier run. */
export interface Changes {
  /** When the earlier run started. */
  readonly since: string;
  /** Findings that are new, or more severe than they were. */
  readonly added: readonly Finding[];
  /** Findings that are gone although their check ran again. */
  readonly fixed: readonly Finding[];
  /** Findings that are gone, but whose check or server was not examined in full this time. */
  readonly unverified: readonly Finding[];
  readonly servers_added: readonly string[];
  readonly servers_removed: readonly string[];
  readonly checks: readonly Shift<CheckStatus>[];
  /** Context cost, by server. */
  readonly tokens: readonly Shift<number>[];
  readonly p50_ms: readonly Shift<number>[];
}

/** A scan's report, perhaps set against an earlier one. */
export interface Report extends ScanReport {
  readonly changes?: Changes;
}

export interface ChangeLine {
  readonly trend: 'worse' | 'better' | 'other';
  readonly label: string;
  readonly text: string;
}

/** Medians of a few samples wander, so only a change beyond both of these is reported. */
const NOISE = { ratio: 1.5, ms: 1 } as const;

function shifts<Value>(before: ReadonlyMap<string, Value>, after: ReadonlyMap<string, Value>): Shift<Value>[] {
  return [...after].flatMap(([name, now]) => {
    const then = before.get(name);
    return then === undefined || then === now ? [] : [{ name, before: then, after: now }];
  });
}

/** Operations as `SERVER: OPERATION`, which a report of one server leaves out. */
export function qualifiedLatency({ servers, latency }: ScanReport): ScanReport['latency'] {
  const [only, second] = servers;
  if (!only || second) return latency;
  return Object.fromEntries(Object.entries(latency).map(([label, each]) => [`${only.name}: ${label}`, each]));
}

function measuresOf(
  report: ScanReport,
  several: boolean,
): { checks: Map<string, CheckStatus> } & Record<'tokens' | 'medians', Map<string, number>> {
  const nameOf = ({ id, server }: CheckResult): string => (several && server ? `${server}: ${id}` : id);
  const latency = several ? qualifiedLatency(report) : report.latency;
  return {
    checks: new Map(report.checks.map((result) => [nameOf(result), result.status])),
    tokens: new Map(report.servers.flatMap(({ name, context }) => (context ? [[name, context.total_tokens]] : []))),
    medians: new Map(Object.entries(latency).map(([label, { p50_ms }]) => [label, p50_ms])),
  };
}

/** Whether the later run looked where a finding was. */
function lookedAgain({ checks, servers }: ScanReport): (finding: Finding) => boolean {
  const whole = new Set(servers.filter(({ problem }) => problem === undefined).map(({ name }) => name));
  const verdicts = groupBy(
    checks.filter(({ status }) => status === 'passed' || status === 'failed'),
    ({ id }) => id,
  );
  return ({ check, server }: Finding): boolean =>
    whole.has(server) && (verdicts.get(check) ?? []).some((result) => (result.server ?? server) === server);
}

export function compareReports(earlier: ScanReport, later: ScanReport): Changes {
  const everything = (report: ScanReport): Map<string, Finding> =>
    new Map([...report.findings, ...report.accepted].map((finding) => [finding.fingerprint, finding]));
  const [then, now] = [everything(earlier), everything(later)];
  const gone = [...then.values()].filter(({ fingerprint }) => !now.has(fingerprint));
  const wasRetested = lookedAgain(later);
  const namesOf = ({ servers }: ScanReport): Set<string> => new Set(servers.map(({ name }) => name));
  const [oldNames, newNames] = [namesOf(earlier), namesOf(later)];
  const several = new Set([...oldNames, ...newNames]).size > 1;
  const [old, fresh] = [measuresOf(earlier, several), measuresOf(later, several)];
  return {
    since: earlier.started_at,
    added: later.findings.filter(({ fingerprint, severity }) => {
      const known = then.get(fingerprint);
      return !known || !isAtLeast(known.severity, severity);
    }),
    fixed: gone.filter(wasRetested),
    unverified: gone.filter((finding) => !wasRetested(finding)),
    servers_added: [...newNames].filter((name) => !oldNames.has(name)),
    servers_removed: [...oldNames].filter((name) => !newNames.has(name)),
    checks: shifts(old.checks, fresh.checks),
    tokens: shifts(old.tokens, fresh.tokens),
    p50_ms: shifts(old.medians, fresh.medians).filter(
      ({ before, after }) =>
        Math.abs(after - before) >= NOISE.ms && Math.max(before, after) >= NOISE.ratio * Math.min(before, after),
    ),
  };
}

/** The changes as a person reads them, in every format. Empty if nothing was compared. */
export function changeLines({ changes, servers }: Report): ChangeLine[] {
  if (!changes) return [];
  const several = servers.length > 1 || changes.servers_removed.length > 0;
  const about =
    (trend: ChangeLine['trend'], label: string) =>
    (finding: Finding): ChangeLine => ({
      trend,
      label,
      text: `${finding.severity} ${finding.id} at ${placeOf(finding, several)}`,
    });
  const measured =
    (label: string, show: (value: number) => string) =>
    ({ name, before, after }: Shift<number>): ChangeLine => ({
      trend: after > before ? 'worse' : 'better',
      label,
      text: `${name}: ${show(before)} → ${show(after)}`,
    });
  const lines = [
    ...changes.added.map(about('worse', 'new')),
    ...changes.fixed.map(about('better', 'fixed')),
    ...changes.unverified.map(about('other', 'not retested')),
    ...changes.servers_added.map((text): ChangeLine => ({ trend: 'other', label: 'server added', text })),
    ...changes.servers_removed.map((text): ChangeLine => ({ trend: 'other', label: 'server gone', text })),
    ...changes.checks.map(
      ({ name, before, after }): ChangeLine => ({
        trend: after === 'failed' ? 'worse' : after === 'passed' ? 'better' : 'other',
        label: 'check',
        text: `${name}: ${before} → ${after}`,
      }),
    ),
    ...changes.tokens.map(measured('tokens', figure)),
    ...changes.p50_ms.map(measured('p50 in ms', milliseconds)),
  ];
  return lines.length > 0 ? lines : [{ trend: 'other', label: 'none', text: 'Nothing changed.' }];
}
