import { type Command, Option } from 'commander';
import type { DefineCommand } from '../command.ts';
import { addBoundOptions } from '../lab/active-options.ts';
import { type ReplayFlags, replayCases } from '../lab/active-replay.ts';
import { wholeNumber } from '../option-values.ts';

const MORE_HELP: string = `
CASES is the --out folder of "gatehouse scan --active", or its regression.json.
The server that the policy names is started and probed: replay only your own.

Exit status: 0 if every case is closed and ordinary calls work, through the
policy or with --direct on the server itself; 1 if not; 2 if it could not tell.

Examples:
  gatehouse verify assessment            does the policy hold?
  gatehouse verify assessment --direct   has the server been mended?`;

export const define: DefineCommand = (command: Command): void => {
  command
    .argument('<cases>', 'regression cases from an assessment')
    .addOption(new Option('--format <format>', 'of the result (default: text)').choices(['text', 'json']))
    .optionsGroup('Regression cases:')
    .option('--direct', 'judge the server alone, without the gateway')
    .option('--config <file>', 'the policy (default: gatehouse.yaml beside the cases)')
    .option('--name <name>', 'the server, if the policy has several')
    .option('--timeout <seconds>', 'for each answer (default: 10)', wholeNumber(1, 3600));
  addBoundOptions(command)
    .addHelpText('after', MORE_HELP)
    .action((cases: string, flags: ReplayFlags) => replayCases(cases, flags));
};
