import { setFlagsFromString } from 'node:v8';

/**
 * A message passes through some hundreds of small functions, and V8 by default stops inlining long before their end.
 * Three times its budget takes about a tenth off a round trip. These flags only guide the optimiser, which reads them
 * at each compilation. They are the whole process's, so the library leaves them alone.
 */
export function raiseInliningBudget(): void {
  setFlagsFromString('--max-inlined-bytecode-size=1000');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=3000');
}
