import { ALL_REVISIONS, type CheckInfo, type Observation, type ServerCheck } from '../../checks/check.ts';
import type { Source } from '../../report/model.ts';
import type { Subject } from '../../subject.ts';
import type { Engagement, Scope } from '../engagement.ts';

export const PHASES = {
  1: 'Scope and inventory',
  2: 'Exposure',
  3: 'Authentication and authorisation',
  4: 'Tool handlers',
  5: 'Content, chains and the audit trail',
} as const;

export interface ActiveCheck extends Pick<CheckInfo, 'id' | 'claim' | 'failure' | 'severity' | 'fix' | 'transports'> {
  readonly phase: keyof typeof PHASES;
  readonly cwe: readonly string[];
  readonly owasp: readonly string[];
  readonly disrupts?: boolean;
  /** Findings at which it stops, by `where` and worst first. Each leaves what would have come after it unmended. */
  readonly stopsAt?: readonly string[];
  /** What a replay of this finding needs and has not been given. Without it the finding would only seem gone. */
  lacks?(where: string | undefined, scope: Scope): string | undefined;
  run(subject: Subject, engagement: Engagement): Promise<readonly Observation[]>;
  /** What the verdict does not cover. */
  caveat?(engagement: Engagement): string | undefined;
}

function sourceOf([id = '']: readonly string[]): Source {
  return { title: id, url: `https://cwe.mitre.org/data/definitions/${id.replace('CWE-', '')}.html` };
}

export function effectOf({ disrupts }: ActiveCheck): CheckInfo['effect'] {
  return disrupts ? 'disrupts' : 'calls';
}

/** The check as a scan runs it. The practice server trips these, so none names a misbehaviour of the mock. */
export function engaged(check: ActiveCheck, engagement: Engagement): ServerCheck {
  return {
    ...check,
    area: 'security',
    source: sourceOf(check.cwe),
    revisions: ALL_REVISIONS,
    effect: effectOf(check),
    trippedBy: [],
    caveat: () => check.caveat?.(engagement),
    async run(subject: Subject): Promise<readonly Observation[]> {
      await engagement.begin(subject);
      return check.run(subject, engagement);
    },
  };
}
