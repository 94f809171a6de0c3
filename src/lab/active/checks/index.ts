import { TECHNIQUES } from '../techniques/index.ts';
import type { ActiveCheck } from './active-check.ts';
import { anonymousAccess } from './anonymous-access.ts';
import { auditTrail } from './audit-trail.ts';
import { credentialReplay } from './credential-replay.ts';
import { crossOriginReads } from './cross-origin-reads.ts';
import { handlerCheck } from './handlers.ts';
import { listeningAddress } from './listening-address.ts';
import { objectOwnership } from './object-ownership.ts';
import { postQuantum } from './post-quantum.ts';
import { resourceEscape } from './resource-escape.ts';
import { templatedContent } from './templated-content.ts';
import { tokenValidation } from './token-validation.ts';
import { toolAuthorisation } from './tool-authorisation.ts';
import { toolChains } from './tool-chains.ts';
import { transportEncryption } from './transport-encryption.ts';

/** In the order in which they run. Chains are built from what the handler checks confirmed. */
export const ACTIVE_CHECKS: readonly ActiveCheck[] = [
  anonymousAccess,
  listeningAddress,
  transportEncryption,
  crossOriginReads,
  postQuantum,
  tokenValidation,
  credentialReplay,
  toolAuthorisation,
  objectOwnership,
  ...TECHNIQUES.map(handlerCheck),
  templatedContent,
  resourceEscape,
  toolChains,
  auditTrail,
];
