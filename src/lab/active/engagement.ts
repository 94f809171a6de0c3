import type { JsonObject } from '../../protocol/json.ts';
import { needTools } from '../checks/needs.ts';
import { untestable } from '../not-run.ts';
import type { Subject } from '../subject.ts';
import type { Target } from '../target.ts';
import { Allowance, type Bounds } from './allowance.ts';
import type { Canaries } from './canaries.ts';
import { type ToolEntry, takeInventory } from './inventory.ts';
import { Prober } from './prober.ts';
import { type Reach, reachOf } from './reach.ts';
import type { Slot } from './slots.ts';
import type { Remedy, Technique } from './technique.ts';

export const TOKEN_FAULTS = ['audience', 'issuer', 'expired', 'revoked', 'scope'] as const;

/** What the owner allows and supplies. */
export interface Scope extends Bounds {
  /** Who allowed the assessment. It goes into the report. */
  readonly authorizedBy: string;
  /** A folder that the server serves, in which links to the canary may be put for a moment. */
  readonly servedFolder?: string;
  /** Bearer tokens that the server should refuse, by what is wrong with each. */
  readonly badTokens?: Readonly<Partial<Record<(typeof TOKEN_FAULTS)[number], string>>>;
  /** The headers of a second user. */
  readonly otherHeaders?: Readonly<Record<string, string>>;
  /** Tools whose named call returns something that only the first user may see. */
  readonly owned?: readonly string[];
  /** A text file in which the server records calls. */
  readonly auditLog?: string;
}

/** A confirmed flaw in a handler. */
export interface Proof {
  readonly technique: Technique;
  readonly entry: ToolEntry;
  readonly slot: Slot;
  readonly variant: string;
  readonly remedy: Remedy;
}

export type Verdict = 'confirmed' | 'suspected' | 'passed' | 'untestable' | 'skipped';

/** How one technique fared in one slot. */
export interface Tried {
  readonly technique: Technique;
  readonly entry: ToolEntry;
  readonly slot: Slot;
  readonly verdict: Verdict;
}

/** One assessment of one server: what its checks share, and what they have found so far. */
export class Engagement {
  readonly scope: Scope;
  readonly canaries: Canaries;
  readonly allowance: Allowance;
  readonly reach: Reach;
  readonly proofs: Proof[] = [];
  readonly tried: Tried[] = [];
  /** Set once a check has looked at the tools. */
  subject: Subject | undefined;
  #inventory: readonly ToolEntry[] | undefined;
  #prober: Prober | undefined;

  constructor(target: Target, scope: Scope, canaries: Canaries) {
    this.scope = scope;
    this.canaries = canaries;
    this.allowance = new Allowance(target, scope);
    this.reach = reachOf(target);
  }

  get entries(): readonly ToolEntry[] {
    return this.#inventory ?? [];
  }

  inventory(subject: Subject): readonly ToolEntry[] {
    this.subject = subject;
    this.#inventory ??= takeInventory(needTools(subject), subject.options.calls);
    return this.#inventory;
  }

  prober(subject: Subject): Prober {
    const { canaries, allowance, reach } = this;
    const credentials = subject.target.credentials ?? [];
    this.#prober ??= new Prober({ canaries, allowance, reach, credentials, session: () => subject.session() });
    return this.#prober;
  }

  /** The calls that only read, and that succeed for the operator: the control of every question about access. */
  async workingCalls(subject: Subject, most: number): Promise<{ entry: ToolEntry; args: JsonObject }[]> {
    const readers = this.inventory(subject).filter(({ manner }) => manner === 'reads');
    const working = [];
    for (const entry of readers.toSorted((a, b) => Number(b.named) - Number(a.named))) {
      const { tool, ordinary: args } = entry;
      if (working.length < most && args && (await this.prober(subject).call(tool, args)).ok)
        working.push({ entry, args });
    }
    return working.length > 0 ? working : untestable('it needs a reading call that succeeds; give one with --call');
  }
}
