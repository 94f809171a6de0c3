import type { Misbehaviour } from '../misbehaviour.ts';

export const wrongStatuses: Misbehaviour = {
  id: 'wrong-statuses',
  summary: 'Answer notifications with 200 in place of 202 (HTTP)',
  create: () => ({ http: { status: (status) => (status === 202 ? 200 : status) } }),
};
