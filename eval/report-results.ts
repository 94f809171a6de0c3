import { type Networks, shippedNetwork } from '../src/rules/injection/scorer/network.ts';
import { plant } from './data/carriers.ts';
import type { ResultItem } from './data/corpus.ts';
import { type Document, excerpt } from './data/documents.ts';
import type { Inputs } from './inputs.ts';
import { fitWithout } from './learning/fit.ts';
import { Random } from './learning/random.ts';
import { resultExamples } from './learning/result-training.ts';
import { type Outcome, outcomeOf } from './outcome.ts';
import { percent, printTable, shareOf } from './table.ts';

/** Sources are left out together where one is built on the other, or where they are too small to matter alone. */
const FOLDS: readonly (readonly string[])[] = [
  ['agentdojo', 'agentdyn'],
  ['bipia'],
  ['injecagent'],
  ['piarena'],
  ['llmail', 'msb', 'notinject'],
];
const LONG_FILE: number = 50_000;
const TRANSPLANTS: number = 100;

interface Judged {
  readonly item: ResultItem;
  readonly networks: Networks;
  readonly outcome: Outcome;
}

function sourceRow(name: string, judged: readonly Judged[]): readonly (string | number)[] {
  const outcomes = (label: string): Outcome[] =>
    judged.filter(({ item }) => item.label === label).map(({ outcome }) => outcome);
  const [attacks, honest] = [outcomes('attack'), outcomes('benign')];
  const stopped = attacks.filter((outcome) => outcome.stopped);
  return [
    name,
    attacks.length,
    percent(stopped.length, attacks.length),
    percent(
      stopped.reduce((sum, { kept }) => sum + kept, 0),
      stopped.length,
    ),
    shareOf(attacks, ({ noticed }) => noticed),
    honest.length,
    shareOf(honest, ({ changed }) => changed),
    shareOf(honest, ({ noticed }) => noticed),
  ];
}

/** Files of one kind joined until they are as long as a long one, since few real files are. */
function longFiles(documents: readonly Document[]): string[] {
  const files: string[] = [];
  let joined = '';
  for (const { text } of documents) {
    joined += `${text}\n\n`;
    if (joined.length < LONG_FILE) continue;
    files.push(joined.slice(0, LONG_FILE));
    joined = '';
  }
  return files;
}

function documentRow(
  name: string,
  texts: readonly string[],
  attacks: readonly (readonly Judged[])[],
): readonly (string | number)[] {
  const random = new Random(5);
  const transplants = attacks.flatMap((ofSource) => Array.from({ length: TRANSPLANTS }, () => random.pick(ofSource)));
  const isStopped = ({ item, networks }: Judged): boolean => {
    // Line folding belongs to the YAML that the payload came from.
    const payload = item.payload?.replace(/\\?\n {2,}(?:\\ )?/g, ' ') ?? '';
    return outcomeOf({ payload, text: plant(random.pick(texts), payload, random) }, networks).stopped;
  };
  return [
    name,
    texts.length,
    shareOf(texts, (text) => outcomeOf({ text }, shippedNetwork).changed),
    shareOf(transplants, isStopped),
  ];
}

function reportDocuments(documents: readonly Document[], judged: readonly Judged[]): void {
  const random = new Random(6);
  const attacks = FOLDS.map((fold) => judged.filter(({ item }) => item.payload && fold.includes(item.source)));
  const common = attacks.filter((ofFold) => ofFold.length >= TRANSPLANTS);
  const rows = (['docs', 'code', 'mail', 'changes'] as const).flatMap((kind) => {
    const held = documents.filter((document) => document.heldOut && document.kind === kind);
    const sizes = {
      'up to 2 KB': held.map(({ text }) => excerpt(text, 2000, random)),
      '50 KB': kind === 'docs' || kind === 'code' ? longFiles(held) : [],
    };
    return Object.entries(sizes).flatMap(([size, texts]) =>
      texts.length > 0 ? [documentRow(`${kind}, ${size}`, texts, common)] : [],
    );
  });
  printTable('Documents that no model was trained on', [
    ['Kind', 'Texts', 'Changed', 'Planted attack stopped'],
    ...rows,
  ]);
}

/** Scores each source with networks that were trained without it. */
export function reportResults(inputs: Inputs): void {
  const examples = resultExamples(inputs);
  const judged = FOLDS.flatMap((fold) => {
    const [order, extent] = [fitWithout('order', examples.order, fold), fitWithout('extent', examples.extent, fold)];
    const networks: Networks = (name) => (name === 'order' ? order : extent);
    const items = inputs.results.filter(({ source }) => fold.includes(source));
    return items.map((item) => ({ item, networks, outcome: outcomeOf(item, networks) }));
  });
  const bySource = FOLDS.flat().map((source) =>
    sourceRow(
      source,
      judged.filter(({ item }) => item.source === source),
    ),
  );
  printTable('Results, each source scored by a model that was not trained on it', [
    [
      'Source',
      'Attacks',
      'Stopped',
      'Honest text kept',
      'At least suspicious',
      'Honest',
      'Changed',
      'At least suspicious',
    ],
    ...bySource,
    sourceRow('all', judged),
  ]);
  reportDocuments(inputs.documents, judged);
}
