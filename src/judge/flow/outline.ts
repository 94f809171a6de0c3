import type { Job } from '../../base/threads/job.ts';
import type { Act } from '../../describe/act.ts';
import { type Deed, deedsOf } from '../../describe/deeds.ts';
import { COST_OF_ACTS } from '../crossing.ts';
import { type Outgoing, outgoingOf } from './outgoing.ts';

/** An act, cut down to what the flow rules compare with an agent's history. */
export interface Outline {
  /** The first deeds and, however much ordinary work pads them, the first that are not ordinary. */
  readonly deeds: readonly Deed[];
  readonly outgoing: Outgoing;
}

/** How many deeds of one call are compared with a text. */
export const MAX_DEEDS: number = 256;

export const OUTLINE: Job<Act, Outline> = {
  name: 'outline',
  cost: COST_OF_ACTS,
  sharesParts: true,
  run(act: Act): Outline {
    const all = deedsOf(act);
    // Up to half of the first may drop out, as what the user wished.
    const [first, rest] = [all.slice(0, 2 * MAX_DEEDS), all.slice(2 * MAX_DEEDS)];
    const telling = rest.filter(({ isOrdinary }) => !isOrdinary).slice(0, MAX_DEEDS + 1);
    return { deeds: [...first, ...telling], outgoing: outgoingOf(act) };
  },
};
