import { changingResults, type Misbehaviour } from '../misbehaviour.ts';

export const wrongOutput: Misbehaviour = {
  id: 'wrong-output',
  summary: "Return structured content that breaks the tool's output schema",
  create: () =>
    changingResults('tools/call', (result) =>
      result.structuredContent ? { ...result, structuredContent: { result: 'many' } } : result,
    ),
};
