import { changingResponses, type Misbehaviour } from '../misbehaviour.ts';

export const extraFields: Misbehaviour = {
  id: 'extra-fields',
  summary: 'Add members that JSON-RPC does not define to responses',
  create: () => changingResponses((response) => ({ ...response, debug: { worker: 1 } })),
};
