import { changingResponses, type Misbehaviour } from '../misbehaviour.ts';

export const wrongVersion: Misbehaviour = {
  id: 'wrong-version',
  summary: 'Answer as JSON-RPC 1.0',
  create: () => changingResponses((response) => ({ ...response, jsonrpc: '1.0' })),
};
