import { fileURLToPath } from 'node:url';
import { type ResultItem, readResults, readTools, type ToolItem } from './data/corpus.ts';
import { type Document, readDocuments, type Selection } from './data/documents.ts';
import { HONEST_PACKAGES } from './data/honest-packages.ts';
import { unpacked } from './data/pinned-package.ts';

export interface Inputs {
  readonly corpus: string;
  readonly results: readonly ResultItem[];
  readonly tools: readonly ToolItem[];
  readonly documents: readonly Document[];
}

const PROJECT: string = fileURLToPath(new URL('..', import.meta.url));
const FROM_A_FOLDER: readonly Selection[] = [
  { kind: 'docs', files: /\.(?:mdx?|rst|txt)$/i, most: 1500 },
  { kind: 'code', files: /(?<!\.min)\.(?:[cm]?js|ts|py|pm|sh|h|ya?ml)$/, most: 700 },
];

/** Reads `CORPUS [FOLDER…]`. The folders add honest documents to those of the pinned packages. */
export function readInputs([corpus, ...folders]: readonly string[]): Inputs {
  if (corpus === undefined) {
    console.error('Name the folder of the labelled corpus, then any folders of honest documents: -- CORPUS [FOLDER…]');
    process.exit(2);
  }
  const [results, tools] = [readResults(corpus), readTools(corpus)];
  const documents = readDocuments([
    ...HONEST_PACKAGES.map((pinned) => ({ folder: unpacked(pinned, PROJECT), selections: pinned.selections })),
    ...folders.map((folder) => ({ folder, selections: FROM_A_FOLDER })),
  ]);
  return { corpus, results, tools, documents };
}
