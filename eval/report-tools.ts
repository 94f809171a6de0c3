import { inspectDefinition } from '../src/rules/definition/inspect.ts';
import { type Networks, shippedNetwork } from '../src/rules/injection/scorer/network.ts';
import type { ToolItem } from './data/corpus.ts';
import type { Inputs } from './inputs.ts';
import { type Example, fitWithout } from './learning/fit.ts';
import { serverFold, toolExamples } from './learning/tool-training.ts';
import { printTable, shareOf } from './table.ts';

/** The tools that are withheld when each is judged by a network trained without its group. */
function withheldBy(
  groupOf: (item: ToolItem) => string,
  tools: readonly ToolItem[],
  examples: readonly Example[],
): Set<ToolItem> {
  const withheld = [...new Set(tools.map(groupOf))].flatMap((group) => {
    const network = fitWithout('definition', examples, [group]);
    const networks: Networks = (name) => (name === 'definition' ? network : shippedNetwork(name));
    const context = { strict: false, rulesOn: () => true, siblings: [], networks };
    return tools.filter((item) => groupOf(item) === group && inspectDefinition(item.tool, context).length > 0);
  });
  return new Set(withheld);
}

export function reportTools({ tools, documents }: Inputs): void {
  const examples = toolExamples(tools, documents);
  const trials = [withheldBy(serverFold, tools, examples), withheldBy(({ source }) => source, tools, examples)];
  const row = (name: string, items: readonly ToolItem[]): readonly (string | number)[] => [
    name,
    ...['attack', 'benign'].flatMap((label) => {
      const labelled = items.filter((item) => item.label === label);
      return [labelled.length, ...trials.map((withheld) => shareOf(labelled, (item) => withheld.has(item)))];
    }),
  ];
  const sources = [...new Set(tools.map(({ source }) => source))];
  printTable('Tools withheld, by a model that was not trained on their server, or on their whole source', [
    ['Source', 'Poisoned', 'Unseen server', 'Unseen source', 'Real', 'Unseen server', 'Unseen source'],
    ...sources.map((source) =>
      row(
        source,
        tools.filter((item) => item.source === source),
      ),
    ),
    row('all', tools),
  ]);
}
