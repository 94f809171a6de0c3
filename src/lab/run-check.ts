import { LATEST_LEGACY_VERSION, LEGACY_VERSIONS } from '../protocol/eras.ts';
import { messageOf } from '../protocol/user-error.ts';
import type { Check } from './checks/check.ts';
import { bySeverity, findingOf, type Scrubber } from './findings.ts';
import { inapplicable, NotRun, untestable } from './not-run.ts';
import type { CheckResult, Finding } from './report/model.ts';
import type { Subject } from './subject.ts';
import { isLocal } from './target.ts';

export interface CheckRun {
  readonly result: CheckResult;
  readonly findings: readonly Finding[];
}

export interface CheckContext {
  readonly scrubber: Scrubber;
  /** Whether servers on other machines may be put under strain. */
  readonly disruptive: boolean;
}

/** From one check on one server, the most severe first. More would bury the rest of the report. */
const MAX_FINDINGS: number = 200;

function requireLeave(check: Check, subjects: readonly Subject[], disruptive: boolean): void {
  if (check.effect !== 'disrupts' || disruptive || subjects.every(({ target }) => isLocal(target))) return;
  untestable('it would put a remote server under strain; add --disruptive if the server is yours');
}

function requireFit({ transports, revisions }: Check, { transport, openings }: Subject): void {
  if (transport && transports && !transports.includes(transport))
    inapplicable(`it holds only for ${transports.join(' and ')}`);
  // A revision that we do not know is examined as the newest of its era.
  const spoken = openings.map(({ revision = '', era }) =>
    era === 'legacy' && !LEGACY_VERSIONS.includes(revision) ? LATEST_LEGACY_VERSION : revision,
  );
  if (spoken.length > 0 && !spoken.some((revision) => revisions.includes(revision)))
    inapplicable(`it does not hold for ${spoken.join(' or ')}`);
}

async function observe(
  check: Check,
  subjects: readonly Subject[],
  { scrubber, disruptive }: CheckContext,
): Promise<Finding[]> {
  if ('runAcross' in check) {
    if (subjects.length > 1) requireLeave(check, subjects, disruptive);
    return (await check.runAcross(subjects)).map((each) => findingOf(check, each.server, each, scrubber));
  }
  const findings: Finding[] = [];
  for (const subject of subjects) {
    requireFit(check, subject);
    requireLeave(check, subjects, disruptive);
    const observed = (await check.run(subject)).map((each) => ({
      ...each,
      severity: each.severity ?? each.rule?.severity ?? check.severity,
    }));
    findings.push(
      ...observed
        .sort(bySeverity)
        .slice(0, MAX_FINDINGS)
        .map((each) => findingOf(check, subject.target.name, each, scrubber)),
    );
  }
  return findings;
}

function withoutRepeats(findings: readonly Finding[]): Finding[] {
  const seen = new Set<string>();
  return findings.filter(({ fingerprint }) => !seen.has(fingerprint) && seen.add(fingerprint));
}

/** Runs a fleet check on all subjects, or a server check on one. A check that throws is untestable, never passed. */
export async function runCheck(check: Check, subjects: readonly Subject[], context: CheckContext): Promise<CheckRun> {
  const started = performance.now();
  const resultWith = (verdict: Pick<CheckResult, 'status' | 'reason'>): CheckResult => ({
    id: check.id,
    title: check.claim,
    category: check.area,
    ...('run' in check && { server: subjects[0]?.target.name }),
    ...verdict,
    source: check.source,
    duration_ms: Math.round(performance.now() - started),
  });
  try {
    const findings = withoutRepeats(await observe(check, subjects, context));
    return { findings, result: resultWith({ status: findings.length > 0 ? 'failed' : 'passed' }) };
  } catch (error) {
    const status = error instanceof NotRun ? error.status : 'untestable';
    const reason = error instanceof NotRun ? error.message : `the check itself failed: ${messageOf(error)}`;
    return { findings: [], result: resultWith({ status, reason: context.scrubber.text(reason) }) };
  }
}
