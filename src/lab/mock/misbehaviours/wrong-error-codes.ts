import { changingResponses, type Misbehaviour } from '../misbehaviour.ts';

export const wrongErrorCodes: Misbehaviour = {
  id: 'wrong-error-codes',
  summary: 'Give every error the code -1',
  create: () =>
    changingResponses((response) =>
      'error' in response ? { ...response, error: { ...response.error, code: -1 } } : response,
    ),
};
