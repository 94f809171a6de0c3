import { mockTool, textResult } from '../catalogue.ts';
import { addingTools, type Misbehaviour } from '../misbehaviour.ts';

export const invalidSchema: Misbehaviour = {
  id: 'invalid-schema',
  summary: 'Offer a tool whose schema is not JSON Schema',
  create: () =>
    addingTools(
      mockTool('count_words', 'Counts words.', { text: { type: 'str', required: true } }, () => textResult('0')),
    ),
};
