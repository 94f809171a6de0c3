import { accessToken } from './access-token.ts';
import { internalHost } from './internal-host.ts';
import { knownSecret } from './known-secret.ts';
import { namedSecret } from './named-secret.ts';
import { privateKey } from './private-key.ts';
import type { SecretRule } from './secret-rule.ts';
import { urlSecret } from './url-secret.ts';

/** Where two rules find the same span, the earlier one names it. */
export const SECRET_RULES: readonly SecretRule[] = [
  privateKey,
  accessToken,
  urlSecret,
  namedSecret,
  knownSecret,
  internalHost,
];
