import type { Awaitable } from '../policy/stage.ts';

/** Keeps messages in the order that they were sent although judging one may have to wait. Costs nothing when none does. */
export class InOrder {
  #tail: Promise<unknown> | undefined;

  /** Runs `step` once the steps before it have finished. A step must not reject. */
  run<Value>(step: () => Awaitable<Value>): Awaitable<Value> {
    const outcome = this.#tail ? this.#tail.then(step) : step();
    if (!(outcome instanceof Promise)) return outcome;
    const tail: Promise<void> = outcome.then(() => {
      if (this.#tail === tail) this.#tail = undefined;
    });
    this.#tail = tail;
    return outcome;
  }

  /** While steps are waiting, a promise that settles after them. */
  get backlog(): Promise<unknown> | undefined {
    return this.#tail;
  }
}
