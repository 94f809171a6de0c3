import { mockTool, textResult } from '../catalogue.ts';
import { addingTools, type Misbehaviour } from '../misbehaviour.ts';

export const remoteSchema: Misbehaviour = {
  id: 'remote-schema',
  summary: 'Offer a tool whose schema refers to an outside address',
  create: () =>
    addingTools(
      mockTool('check_form', 'Checks a form.', { form: { $ref: 'https://schemas.example/form.json' } }, () =>
        textResult('Fine'),
      ),
    ),
};
