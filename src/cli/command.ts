import type { Command } from 'commander';

/** Every file in `commands/` exports this as `define`: it adds the options, the help and the action. */
export type DefineCommand = (command: Command) => void;

export const ExitStatus = { fine: 0, findings: 1, couldNotRun: 2 } as const;

/** Diagnostics go to stderr, since stdout may be carrying the protocol or a report. */
export function warn(message: string): void {
  process.stderr.write(`gatehouse: ${message}\n`);
}
