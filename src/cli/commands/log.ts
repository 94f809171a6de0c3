import type { Command } from 'commander';
import type { DefineCommand } from '../command.ts';
import { defineEvidence } from '../log/evidence.ts';
import { defineList } from '../log/list.ts';
import { defineMetrics } from '../log/metrics.ts';
import { defineErase, definePrune } from '../log/removal.ts';
import { defineCheckpoint, defineVerify } from '../log/verify.ts';

const EXAMPLES: string = `
Examples:
  gatehouse log -n 20 --follow                        watch traffic as it is judged
  gatehouse log --status blocked,held --since 2h      what was stopped lately
  gatehouse log --format jsonl --after 41200          resume an export to a SIEM
  gatehouse log metrics --since 7d --bucket 1d
  gatehouse log checkpoint >> checkpoints.jsonl       keep this file on another machine
  gatehouse log verify --checkpoint checkpoints.jsonl
  gatehouse log evidence soc2 --since 90d > soc2.json`;

export const define: DefineCommand = (command: Command): void => {
  defineList(command.enablePositionalOptions().addHelpText('after', EXAMPLES));
  for (const add of [defineVerify, defineMetrics, defineCheckpoint, defineEvidence, defineErase, definePrune])
    add(command);
};
