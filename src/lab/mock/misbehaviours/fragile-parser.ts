import type { Misbehaviour } from '../misbehaviour.ts';

export const fragileParser: Misbehaviour = {
  id: 'fragile-parser',
  summary: 'Exit on the first malformed frame',
  create: (_amount, host) => ({ onFault: () => host.exit(1) }),
};
