import type { JsonObject } from '../../protocol/json.ts';
import { sanitize } from '../injection/sanitize.ts';
import type { Detection, RuleFilter } from '../rule.ts';

export interface DefinitionContext {
  readonly strict: boolean;
  readonly rulesOn: RuleFilter;
  /** The names of the other tools of this server. */
  readonly siblings: readonly string[];
  /** The names of the tools of other servers. */
  readonly foreignTools?: readonly string[];
}

/** Examines a tool or a prompt as a server lists it. */
export function inspectDefinition(definition: JsonObject, context: DefinitionContext): readonly Detection[] {
  return sanitize(definition, context).findings;
}

/** Examines a server's `instructions`, which legitimately address the model. */
export function inspectInstructions(text: string, context: DefinitionContext): readonly Detection[] {
  return sanitize(text, context).findings;
}
