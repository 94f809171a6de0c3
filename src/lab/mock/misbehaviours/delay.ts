import { isOpening, type Misbehaviour } from '../misbehaviour.ts';
import { pause } from '../pause.ts';

export const delay: Misbehaviour = {
  id: 'delay',
  summary: 'Wait before every answer after the opening',
  amount: { name: 'ms', usual: 500 },
  create: (ms) => ({
    async answer(request, call, next) {
      if (!isOpening(request)) await pause(ms, call.cancellation);
      return next(request, call);
    },
  }),
};
