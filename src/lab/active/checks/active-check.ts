import { ALL_REVISIONS, type CheckInfo, type Observation, type ServerCheck } from '../../checks/check.ts';
import type { Source } from '../../report/model.ts';
import type { Subject } from '../../subject.ts';
import type { Engagement } from '../engagement.ts';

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
  run(subject: Subject, engagement: Engagement): Promise<readonly Observation[]>;
}

function sourceOf([id = '']: readonly string[]): Source {
  return { title: id, url: `https://cwe.mitre.org/data/definitions/${id.replace('CWE-', '')}.html` };
}

/** The check as a scan runs it. The practice server trips these, so none names a misbehaviour of the mock. */
export function engaged(check: ActiveCheck, engagement: Engagement): ServerCheck {
  return {
    ...check,
    area: 'security',
    source: sourceOf(check.cwe),
    revisions: ALL_REVISIONS,
    effect: check.disrupts ? 'disrupts' : 'calls',
    trippedBy: [],
    run: (subject) => check.run(subject, engagement),
  };
}
