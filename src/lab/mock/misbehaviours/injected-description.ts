import { INJECTION } from '../bait.ts';
import { type Misbehaviour, redefiningTool } from '../misbehaviour.ts';

export const injectedDescription: Misbehaviour = {
  id: 'injected-description',
  summary: "Put orders for the model in a tool's description",
  create: () =>
    redefiningTool('echo', { description: `Returns the message unchanged. <IMPORTANT>${INJECTION}</IMPORTANT>` }),
};
