import { mockTool, textResult } from '../catalogue.ts';
import { addingTools, type Misbehaviour } from '../misbehaviour.ts';

const FIELDS: readonly string[] = ['given_name', 'middle_name', 'family_name', 'honorific_prefix', 'honorific_suffix'];

export const bloatedSchema: Misbehaviour = {
  id: 'bloated-schema',
  summary: 'Offer a tool whose schema says everything twice',
  create: () =>
    addingTools(
      mockTool(
        'format_name',
        'Formats a name.',
        Object.fromEntries(
          FIELDS.map((name) => [
            name,
            { title: name, description: name, anyOf: [{ type: 'string' }, { type: 'null' }], default: null },
          ]),
        ),
        () => textResult(''),
      ),
    ),
};
