import { fileURLToPath } from 'node:url';
import { type ResultItem, readResults, readTools, type ToolItem } from './data/corpus.ts';
import { type Document, readDocuments } from './data/documents.ts';
import { Random } from './learning/random.ts';

export interface Inputs {
  readonly corpus: string;
  readonly results: readonly ResultItem[];
  readonly tools: readonly ToolItem[];
  readonly documents: readonly Document[];
}

/** Reads `CORPUS [FOLDER…]`. The folders add honest documents to those of the installed packages. */
export function readInputs([corpus, ...folders]: readonly string[]): Inputs {
  if (corpus === undefined) {
    console.error('Name the folder of the labelled corpus, then any folders of honest documents: -- CORPUS [FOLDER…]');
    process.exit(2);
  }
  const installed = fileURLToPath(new URL('../node_modules', import.meta.url));
  const documents = readDocuments([installed, ...folders], new Random(4));
  return { corpus, results: readResults(corpus), tools: readTools(corpus), documents };
}
