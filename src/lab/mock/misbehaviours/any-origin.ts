import type { Misbehaviour } from '../misbehaviour.ts';

export const anyOrigin: Misbehaviour = {
  id: 'any-origin',
  summary: 'Serve requests from any web page (HTTP)',
  create: () => ({ http: { headers: ({ origin: _ignored, ...others }) => others } }),
};
