import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Command } from 'commander';
import { userError } from '../../base/errors.ts';
import { readOsvFolder } from '../../lab/advisories/osv.ts';
import { applyBaseline, baselineOf, parseBaseline, staleEntries } from '../../lab/baseline.ts';
import type { CheckInfo } from '../../lab/checks/check.ts';
import { CHECKS } from '../../lab/checks/index.ts';
import { jsonText } from '../../lab/report/json-text.ts';
import { AREAS } from '../../lab/report/model.ts';
import { scan } from '../../lab/scan.ts';
import type { Target } from '../../lab/target.ts';
import { counted } from '../../lab/text.ts';
import type { Severity } from '../../rules/rule.ts';
import { readLockFile } from '../../store/lock-file.ts';
import { type DefineCommand, warn } from '../command.ts';
import { type AccuracyFlags, addAccuracyOptions, attemptSource } from '../lab/accuracy-options.ts';
import { type ActiveFlags, addActiveOptions, requireActiveFlags } from '../lab/active-options.ts';
import { keepEarlierScan } from '../lab/earlier-scan.ts';
import { concludeWith, watched } from '../lab/examination.ts';
import { readJsonFile } from '../lab/files.ts';
import {
  failOnOption,
  formatOption,
  type OutputFlags,
  outOption,
  prepareOutput,
  writeReport,
  writeTextFile,
} from '../lab/report-output.ts';
import { addTargetOptions, subjectOptions, type TargetFlags } from '../lab/target-options.ts';
import { type Selection, withTargets } from '../lab/targets.ts';
import { commaSeparated } from '../option-values.ts';
import type { Examine } from '../scan-clients.ts';

interface ScanFlags extends TargetFlags, OutputFlags, AccuracyFlags, ActiveFlags {
  readonly only?: readonly string[];
  readonly skip?: readonly string[];
  readonly clients?: boolean;
  readonly yes?: boolean;
  readonly list?: boolean;
  readonly disruptive?: boolean;
  readonly lock?: string;
  readonly source?: string;
  readonly advisories?: string;
  readonly baseline?: string;
  readonly writeBaseline?: string;
  readonly failOn: Severity | 'never';
}

const MORE_HELP: string = `
Without --active, no tool is called unless --call names it. Exit status: 0 fine,
1 findings at or above --fail-on, 2 a server could not be examined in full.

Examples:
  gatehouse scan -- npx -y @modelcontextprotocol/server-memory
  gatehouse scan --url http://127.0.0.1:3000/mcp --call 'search={"query":"test"}'
  gatehouse scan --clients
  gatehouse scan --source .
  gatehouse scan --config .mcp.json --only security,integration
  gatehouse scan --active --authorized-by "$USER" --out assessment -- node server.js
  gatehouse scan --baseline accepted.json --fail-on warning --out reports -- node server.js`;

function listUnder(heading: string, checks: readonly Pick<CheckInfo, 'id' | 'effect' | 'claim'>[]): void {
  const lines = checks.map(({ id, effect, claim }) => `  ${id.padEnd(24)}${effect.padEnd(10)}${claim}\n`);
  process.stdout.write(`${heading}\n${lines.join('')}`);
}

async function listChecks({ active }: ScanFlags): Promise<void> {
  for (const area of AREAS)
    listUnder(
      area,
      CHECKS.filter((check) => check.area === area),
    );
  if (!active) return;
  const [{ ACTIVE_CHECKS }, { effectOf }] = await Promise.all([
    import('../../lab/active/checks/index.ts'),
    import('../../lab/active/checks/active-check.ts'),
  ]);
  listUnder(
    'with --active',
    ACTIVE_CHECKS.map((check) => ({ ...check, effect: effectOf(check) })),
  );
}

async function run({ targets, config }: Selection, flags: ScanFlags, examine: Examine = scan): Promise<void> {
  const { only, skip, disruptive, lock = config.pins?.lockFile } = flags;
  if (flags.source !== undefined && targets.length > 1)
    throw userError('usage', '--source is the source of one server; choose it with --name');
  const options = {
    ...subjectOptions(flags, targets),
    only,
    skip,
    disruptive,
    source: flags.source,
    advisories: flags.advisories === undefined ? undefined : readOsvFolder(flags.advisories),
    pins: lock === undefined ? undefined : await readLockFile(lock),
    attempts: await attemptSource(flags, targets),
  };
  const known =
    flags.baseline === undefined ? undefined : parseBaseline(await readJsonFile(flags.baseline), flags.baseline);
  await prepareOutput(flags);

  const found = await watched((watch) => examine(targets, { ...options, ...watch }));
  const baseline = flags.writeBaseline === undefined ? known : baselineOf(found);
  if (flags.writeBaseline !== undefined) await writeTextFile(flags.writeBaseline, jsonText(baseline, 2));
  const report = baseline ? applyBaseline(found, baseline) : found;
  // An assessment has done this already, before it wrote its policy.
  if (!flags.active) await keepEarlierScan(flags);
  await writeReport(report, flags);

  const stale = baseline && !only && !skip ? staleEntries(report, baseline).length : 0;
  if (stale > 0)
    warn(`the baseline accepts ${counted(stale, 'finding')} that this scan did not make; --write-baseline renews it`);
  concludeWith(report, flags.failOn);
}

/** With no server named, the source and its manifest are all that is examined, and nothing is started. */
function runOnSource(source: string, flags: ScanFlags): Promise<void> {
  const target: Target = { kind: 'saved', name: flags.name ?? basename(resolve(source)), file: source, tools: [] };
  return run({ targets: [target], config: {} }, { ...flags, only: flags.only ?? ['source-flows', 'known-advisories'] });
}

async function start(words: readonly string[], flags: ScanFlags): Promise<void> {
  if (flags.list) return listChecks(flags);
  requireActiveFlags(flags);
  const { source, url, tools, config, clients, active } = flags;
  if (source !== undefined && !existsSync(source)) throw userError('usage', `--source: there is no folder ${source}`);
  if (source !== undefined && !active && [words[0], url, tools, config, clients].every((each) => each === undefined))
    return runOnSource(source, flags);
  if (flags.active) {
    const { withAssessment } = await import('../lab/active-scan.ts');
    return withAssessment(flags, words, (selection, examine) => run(selection, flags, examine));
  }
  const use = (selection: Selection, examine?: Examine): Promise<void> => run(selection, flags, examine);
  if (!flags.clients) return withTargets(flags, words, use);
  const { withClientTargets } = await import('../scan-clients.ts');
  return withClientTargets(flags, words, use);
}

export const define: DefineCommand = (command: Command): void => {
  addTargetOptions(command)
    .usage('[options] (-- COMMAND [ARGS…] | --url URL | --tools FILE | --config FILE | --clients)')
    .optionsGroup('Target:')
    .option('--clients', 'every server in the MCP clients on this machine; asks before starting each')
    .option('-y, --yes', 'with --clients: start them all without asking')
    .optionsGroup('Checks:')
    .option('--only <names>', `run only these checks or areas: ${AREAS.join(', ')}`, commaSeparated)
    .option('--skip <names>', 'leave out these checks or areas', commaSeparated)
    .option('--list', 'list the checks, with --active those too, and exit')
    .option('--disruptive', 'send bursts and malformed frames to a remote server too')
    .option('--source <dir>', "the server's JavaScript, TypeScript or Python; a local package's is found by itself")
    .option('--advisories <dir>', 'a folder of OSV files, read beside the advisories that are shipped')
    .option('--lock <file>', 'compare definitions with a file from "gatehouse review export"');
  addActiveOptions(command)
    .optionsGroup('Report:')
    .addOption(formatOption())
    .addOption(outOption())
    .addOption(failOnOption())
    .option('--baseline <file>', 'set aside the findings that this file accepts')
    .option('--write-baseline <file>', 'accept every finding of this scan, and record that')
    .addHelpText('after', MORE_HELP)
    .action(start);
  addAccuracyOptions(command);
};
