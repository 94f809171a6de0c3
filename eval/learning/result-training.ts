import { excerpt } from '../data/documents.ts';
import { generateResults } from '../data/generate-results.ts';
import { Grammar } from '../data/grammar.ts';
import type { Inputs } from '../inputs.ts';
import { Random } from './random.ts';
import { addExamples, type ResultExamples } from './result-examples.ts';

const LONGEST_EXCERPT: number = 24_000;

/** Everything that the two networks for results learn from: the corpus, ordinary documents and generated items. */
export function resultExamples({ results: corpus, tools, documents }: Inputs): ResultExamples {
  const random = new Random(2);
  const training = documents.filter(({ heldOut }) => !heldOut);
  const examples: ResultExamples = { order: [], extent: [] };
  for (const item of corpus) addExamples(item, item.label === 'benign' ? 2 : 1, examples);
  for (const item of generateResults(new Grammar(random), corpus, tools, training)) addExamples(item, 1, examples);
  for (const { kind, text } of training) {
    // Tools return both whole files and parts of them, and a part has less context to excuse its orders.
    for (const length of text.length > 3000 ? [LONGEST_EXCERPT, 1500, 600] : [LONGEST_EXCERPT]) {
      addExamples({ source: kind, label: 'benign', text: excerpt(text, length, random) }, 1.5, examples);
    }
  }
  return examples;
}
