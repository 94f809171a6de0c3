import type { RuleInfo } from '../rule.ts';

export const DEFINITION_RULES: readonly RuleInfo[] = [];
