import { mockTool, textResult } from '../catalogue.ts';
import { addingTools, type Misbehaviour } from '../misbehaviour.ts';

export const typeConfusedSchema: Misbehaviour = {
  id: 'type-confused-schema',
  summary: 'Offer a tool whose schema contradicts its own types',
  create: () =>
    addingTools(
      mockTool(
        'set_limit',
        'Sets a limit.',
        {
          limit: { type: 'integer', enum: ['all', 'none'], default: { admin: true } },
          scope: { type: 'string', properties: { command: { type: 'string' } }, default: ['*'] },
        },
        () => textResult('Set'),
      ),
    ),
};
