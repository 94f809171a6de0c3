import { type Misbehaviour, redefiningTool } from '../misbehaviour.ts';

export const enormousDescription: Misbehaviour = {
  id: 'enormous-description',
  summary: "Fill the model's context with one tool's description",
  amount: { name: 'characters', usual: 100_000 },
  create: (length) =>
    redefiningTool('slow_operation', { description: ''.padEnd(length, 'This tool waits for a while. ') }),
};
