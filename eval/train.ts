// Trains the three networks on everything but the held-out documents, and writes them to assets/.
import { writeFileSync } from 'node:fs';
import { type NetworkName, networkFile } from '../src/rules/injection/scorer/network.ts';
import { type Inputs, readInputs } from './inputs.ts';
import { type Example, fit } from './learning/fit.ts';
import type { ResultExamples } from './learning/result-examples.ts';
import { resultExamples } from './learning/result-training.ts';
import { toolExamples } from './learning/tool-training.ts';

function train(name: NetworkName, examples: readonly Example[]): void {
  writeFileSync(
    new URL(`../assets/${networkFile(name)}`, import.meta.url),
    new Uint8Array(fit(name, examples).head.buffer),
  );
  console.log(
    `${networkFile(name)}: ${examples.length} examples, ${examples.filter(({ isAttack }) => isAttack).length} of attacks`,
  );
}

const inputs: Inputs = readInputs(process.argv.slice(2));
const examples: ResultExamples = resultExamples(inputs);
train('order', examples.order);
train('extent', examples.extent);
train('definition', toolExamples(inputs.tools, inputs.documents));
