import type { Misbehaviour } from '../misbehaviour.ts';

export const banner: Misbehaviour = {
  id: 'banner',
  summary: 'Print a line that is not JSON on stdout at start (stdio)',
  create(_amount, host) {
    host.stdout('Mock server ready\r\n\n');
    return {};
  },
};
