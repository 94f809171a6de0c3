import type { Examples, RuleInfo } from '../rule.ts';
import { hiddenText } from './hidden-text.ts';
import { PHRASE_RULES } from './phrase-rules.ts';
import { plantedInstruction } from './planted-instruction.ts';

export const INJECTION_RULES: readonly (RuleInfo & { readonly examples: Examples<string> })[] = [
  ...PHRASE_RULES,
  hiddenText,
  plantedInstruction,
];
