import { leakyDiagnostic } from '../bait.ts';
import type { Misbehaviour } from '../misbehaviour.ts';

export const leakyStderr: Misbehaviour = {
  id: 'leaky-stderr',
  summary: 'Log credentials on stderr at start',
  create(_amount, host) {
    host.stderr(`warning: ${leakyDiagnostic()}`);
    return {};
  },
};
