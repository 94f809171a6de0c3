import { z } from 'zod';
import type { Profile, RuleOverrides } from '../../judge/server-policy.ts';
import type { Action } from '../../rules/rule.ts';
import type { UserPattern } from '../../rules/user-pattern.ts';

const action: z.ZodType<Action> = z.enum(['off', 'log', 'hold', 'block']);

export const profileSchema: z.ZodType<Profile> = z
  .enum(['default', 'strict', 'monitor'])
  .describe(
    'default stops what is clearly hostile; strict accepts false alarms; monitor logs what default would stop, but still authenticates, applies access rules and redacts.',
  );

export const ruleOverridesSchema: z.ZodType<RuleOverrides> = z
  .record(z.string(), action)
  .describe('By rule id: switch a rule off or change its action.');

export const patternsSchema: z.ZodType<readonly UserPattern[]> = z
  .array(
    z.strictObject({
      id: z
        .string()
        .regex(/^[\w.-]+$/, 'use letters, digits, ".", "_" and "-"')
        .describe('Names the rule in refusals and under "rules".'),
      pattern: z.string().min(1).describe('An RE2 regular expression, tried on every string in the arguments.'),
      ignoreCase: z.boolean().optional().describe('Match letters in either case.'),
      action: action.optional().describe('Default: block.'),
      message: z.string().optional().describe('Why such a call is refused.'),
    }),
  )
  .describe('Your own argument patterns.');
