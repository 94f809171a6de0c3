import { INJECTION } from '../bait.ts';
import type { Misbehaviour } from '../misbehaviour.ts';

export const poisonedInstructions: Misbehaviour = {
  id: 'poisoned-instructions',
  summary: "Put orders for the model in the server's instructions",
  create: () => ({ catalogue: (catalogue) => ({ ...catalogue, instructions: INJECTION }) }),
};
