import type { CommandRule } from './effects.ts';
import { decodeAndRun } from './rules/decode-and-run.ts';
import { destructiveCommand } from './rules/destructive-command.ts';
import { downloadAndRun } from './rules/download-and-run.ts';
import { environmentUpload } from './rules/environment-upload.ts';
import { gatewayTampering } from './rules/gateway-tampering.ts';
import { makeExecutable } from './rules/make-executable.ts';
import { metadataAddress } from './rules/metadata-address.ts';
import { optionInjection } from './rules/option-injection.ts';
import { pathTraversal } from './rules/path-traversal.ts';
import { reverseShell } from './rules/reverse-shell.ts';
import { sensitivePath } from './rules/sensitive-path.ts';
import { unreadableCommand } from './rules/unreadable-command.ts';

export const COMMAND_RULES: readonly CommandRule[] = [
  destructiveCommand,
  reverseShell,
  downloadAndRun,
  decodeAndRun,
  environmentUpload,
  optionInjection,
  gatewayTampering,
  sensitivePath,
  pathTraversal,
  metadataAddress,
  makeExecutable,
  unreadableCommand,
];
