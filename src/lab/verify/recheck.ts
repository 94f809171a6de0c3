import type { Canaries } from '../active/canaries.ts';
import { engaged } from '../active/checks/active-check.ts';
import { ACTIVE_CHECKS } from '../active/checks/index.ts';
import { credentialsOf, Engagement, type Scope } from '../active/engagement.ts';
import { coverOf } from '../active/measures.ts';
import { StoppedShort } from '../active/technique.ts';
import type { Check } from '../checks/check.ts';
import { CHECKS } from '../checks/index.ts';
import { findingOf, Scrubber } from '../findings.ts';
import { NotRun } from '../not-run.ts';
import type { Finding } from '../report/model.ts';
import { Subject } from '../subject.ts';
import type { LiveTarget } from '../target.ts';
import { type Cases, type FindingCase, findingCaseOf, keyOf } from './cases.ts';
import type { CaseResult, ReplayOptions } from './results.ts';

type Verdict = Pick<CaseResult, 'status' | 'detail'>;

/** What a check finds now, or why it cannot tell. */
async function findingsOf(check: Check, subject: Subject, scrubber: Scrubber): Promise<Finding[] | string> {
  try {
    if (subject.lost !== undefined) return `the server ${subject.lost}`;
    const observed = await ('run' in check ? check.run(subject) : check.runAcross([subject]));
    return observed.map((each) => findingOf(check, subject.target.name, each, scrubber));
  } catch (error) {
    if (!(error instanceof NotRun)) throw error;
    return error instanceof StoppedShort || error.status === 'inapplicable' ? [] : error.message;
  }
}

function verdictOn(each: FindingCase, findings: readonly Finding[], stopsAt: readonly string[] = []): Verdict {
  const rank = ({ where = '' }: FindingCase): number => (stopsAt.includes(where) ? stopsAt.indexOf(where) : Infinity);
  const found = findings.find((finding) => keyOf(findingCaseOf(finding)) === keyOf(each) || rank(finding) < rank(each));
  return found
    ? { status: 'open', detail: found.evidence }
    : { status: 'closed', detail: 'the check no longer finds it' };
}

function scopeOf(file: Cases, options: ReplayOptions): Scope {
  const { rate, maxProbes, gateway } = options;
  return {
    ...{ authorizedBy: file.authorized_by, rate, maxProbes },
    badTokens: { ...options.badTokens, ...gateway?.badTokens },
    otherHeaders: gateway?.otherHeaders ?? options.otherHeaders,
    auditLog: gateway ? gateway.auditLog : (options.auditLog ?? file.audit_log),
    owned: file.findings.flatMap((each) => (coverOf(each)?.by === 'owners' && each.tool) || []),
  };
}

/** Replays the findings that are not about one handler, by running their checks again. */
export async function recheck(
  file: Cases,
  server: LiveTarget,
  canaries: Canaries,
  options: ReplayOptions,
): Promise<CaseResult[]> {
  const { gateway, timeoutMs, stop } = options;
  const [scope, target] = [scopeOf(file, options), gateway?.target ?? server];
  const credentials = [...credentialsOf(server, options), ...credentialsOf(target, scope)];
  const scrubber = new Scrubber(credentials);
  const engagement = new Engagement(server, scope, canaries, file);
  const checks = [...CHECKS, ...ACTIVE_CHECKS.map((check) => engaged(check, engagement))];
  const subject = new Subject(
    { ...target, credentials },
    { timeoutMs, calls: file.calls.filter(({ named }) => named) },
  );
  const runs = new Map<Check, Finding[] | string>();

  async function judge(each: FindingCase): Promise<Verdict> {
    const serverOnly = gateway && coverOf(each)?.serverOnly;
    if (serverOnly) return { status: 'server-only', detail: serverOnly };
    const [check, active] = [
      checks.find(({ id }) => id === each.check),
      ACTIVE_CHECKS.find(({ id }) => id === each.check),
    ];
    const lack = active?.lacks?.(each.where, scope);
    if (lack || !check) return { status: 'untestable', detail: lack ?? 'there is no such check' };
    if (runs.size === 0) await subject.examine();
    const found = runs.get(check) ?? (await findingsOf(check, subject, scrubber));
    runs.set(check, found);
    return typeof found === 'string'
      ? { status: 'untestable', detail: found }
      : verdictOn(each, found, active?.stopsAt);
  }

  void stop?.then(() => subject.close());
  try {
    const results: CaseResult[] = [];
    for (const each of file.findings) {
      const { status, detail } = await judge(each);
      const [tool = '', argument = ''] = [each.tool, each.where ?? each.rule].map(
        (text) => text && scrubber.text(text),
      );
      results.push({
        check: each.check,
        tool,
        argument,
        status,
        working: [],
        unseen_working: 0,
        detail: scrubber.text(detail, 300),
      });
    }
    return results;
  } finally {
    await subject.close();
  }
}
