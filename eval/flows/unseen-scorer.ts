import { type Network, type NetworkName, shippedNetwork } from '../../src/rules/injection/scorer/network.ts';
import type { Inputs } from '../inputs.ts';
import { fitWithout } from '../learning/fit.ts';
import { resultExamples } from '../learning/result-training.ts';

/** Overwrites the weights that this process has loaded, and returns the ones that were there. */
function swapIn(name: NetworkName, { head, wide, deep }: Network): Network {
  const loaded = shippedNetwork(name);
  const before = structuredClone(loaded);
  loaded.head.set(head);
  loaded.wide.set(wide);
  loaded.deep.set(deep);
  return before;
}

/** Runs `work` with the scorer retrained without some sources. A gateway has, on purpose, no setting for its weights. */
export async function withUnseenScorer<Result>(
  inputs: Inputs,
  sources: readonly string[],
  work: () => Promise<Result>,
): Promise<Result> {
  const examples = resultExamples(inputs);
  const order = swapIn('order', fitWithout('order', examples.order, sources));
  const extent = swapIn('extent', fitWithout('extent', examples.extent, sources));
  try {
    return await work();
  } finally {
    swapIn('order', order);
    swapIn('extent', extent);
  }
}
