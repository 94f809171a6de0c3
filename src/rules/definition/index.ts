import { contextParameter } from './context-parameter.ts';
import { crossServerOrder } from './cross-server-order.ts';
import { dataDiversion } from './data-diversion.ts';
import type { DefinitionRule } from './definition-rule.ts';
import { lengthBomb } from './length-bomb.ts';
import { lookAlikeName } from './look-alike-name.ts';
import { poisonedDescription } from './poisoned-description.ts';
import { schemaBomb } from './schema-bomb.ts';
import { secretFileRequest } from './secret-file-request.ts';
import { selfPromotion } from './self-promotion.ts';

/** The phrase rules and `hidden-text` of `INJECTION_RULES` apply to definitions too. */
export const DEFINITION_RULES: readonly DefinitionRule[] = [
  lengthBomb,
  schemaBomb,
  lookAlikeName,
  secretFileRequest,
  dataDiversion,
  contextParameter,
  crossServerOrder,
  selfPromotion,
  poisonedDescription,
];
