import type { CodeRule } from './facts.ts';
import { destructiveCall } from './rules/destructive-call.ts';
import { dynamicCode } from './rules/dynamic-code.ts';
import { environmentSent } from './rules/environment-sent.ts';
import { hiddenCommand } from './rules/hidden-command.ts';
import { interpreterEscape } from './rules/interpreter-escape.ts';
import { oversizedCode } from './rules/oversized-code.ts';
import { processCall } from './rules/process-call.ts';
import { restrictedAttribute } from './rules/restricted-attribute.ts';
import { restrictedFunction } from './rules/restricted-function.ts';
import { restrictedModule } from './rules/restricted-module.ts';
import { unparseableCode } from './rules/unparseable-code.ts';

/** Those that every profile acts on come first. */
export const CODE_RULES: readonly CodeRule[] = [
  oversizedCode,
  processCall,
  destructiveCall,
  dynamicCode,
  environmentSent,
  interpreterEscape,
  hiddenCommand,
  unparseableCode,
  restrictedModule,
  restrictedFunction,
  restrictedAttribute,
];
