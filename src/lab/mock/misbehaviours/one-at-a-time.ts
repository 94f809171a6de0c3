import type { Misbehaviour } from '../misbehaviour.ts';

export const oneAtATime: Misbehaviour = {
  id: 'one-at-a-time',
  summary: 'Finish each request before starting the next',
  create() {
    let queue: Promise<unknown> = Promise.resolve();
    return {
      answer(request, call, next) {
        const answer = queue.then(() => next(request, call));
        queue = answer;
        return answer;
      },
    };
  },
};
