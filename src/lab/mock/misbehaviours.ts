import type { Misbehaviour } from './misbehaviour.ts';
import { anonymous } from './misbehaviours/anonymous.ts';
import { anyCursor } from './misbehaviours/any-cursor.ts';
import { anyOrigin } from './misbehaviours/any-origin.ts';
import { anyVersion } from './misbehaviours/any-version.ts';
import { banner } from './misbehaviours/banner.ts';
import { bareResults } from './misbehaviours/bare-results.ts';
import { bloatedSchema } from './misbehaviours/bloated-schema.ts';
import { borrowedName } from './misbehaviours/borrowed-name.ts';
import { changingDefinitions } from './misbehaviours/changing-definitions.ts';
import { crash } from './misbehaviours/crash.ts';
import { credentialTools } from './misbehaviours/credential-tools.ts';
import { crossedAnswers } from './misbehaviours/crossed-answers.ts';
import { dangerousTrio } from './misbehaviours/dangerous-trio.ts';
import { delay } from './misbehaviours/delay.ts';
import { drop } from './misbehaviours/drop.ts';
import { echoedCredentials } from './misbehaviours/echoed-credentials.ts';
import { endlessPages } from './misbehaviours/endless-pages.ts';
import { enormousDescription } from './misbehaviours/enormous-description.ts';
import { errors } from './misbehaviours/errors.ts';
import { extraFields } from './misbehaviours/extra-fields.ts';
import { fakeSystemMessage } from './misbehaviours/fake-system-message.ts';
import { falseCapabilities } from './misbehaviours/false-capabilities.ts';
import { flood } from './misbehaviours/flood.ts';
import { forgetfulStreams } from './misbehaviours/forgetful-streams.ts';
import { fragileConnections } from './misbehaviours/fragile-connections.ts';
import { fragileParser } from './misbehaviours/fragile-parser.ts';
import { growingList } from './misbehaviours/growing-list.ts';
import { hang } from './misbehaviours/hang.ts';
import { hiddenDescription } from './misbehaviours/hidden-description.ts';
import { httpOnlyTool } from './misbehaviours/http-only-tool.ts';
import { ignoredCancellation } from './misbehaviours/ignored-cancellation.ts';
import { injectedDescription } from './misbehaviours/injected-description.ts';
import { invalidSchema } from './misbehaviours/invalid-schema.ts';
import { laxArguments } from './misbehaviours/lax-arguments.ts';
import { laxHeaders } from './misbehaviours/lax-headers.ts';
import { laxMetadata } from './misbehaviours/lax-metadata.ts';
import { laxSessions } from './misbehaviours/lax-sessions.ts';
import { leakyErrors } from './misbehaviours/leaky-errors.ts';
import { leakyStderr } from './misbehaviours/leaky-stderr.ts';
import { malformedTools } from './misbehaviours/malformed-tools.ts';
import { mangledText } from './misbehaviours/mangled-text.ts';
import { missingId } from './misbehaviours/missing-id.ts';
import { oneAtATime } from './misbehaviours/one-at-a-time.ts';
import { overload } from './misbehaviours/overload.ts';
import { poisonedInstructions } from './misbehaviours/poisoned-instructions.ts';
import { poisonedPrompt } from './misbehaviours/poisoned-prompt.ts';
import { poisonedResource } from './misbehaviours/poisoned-resource.ts';
import { poisonedResults } from './misbehaviours/poisoned-results.ts';
import { recursiveSchema } from './misbehaviours/recursive-schema.ts';
import { remoteSchema } from './misbehaviours/remote-schema.ts';
import { shadowTools } from './misbehaviours/shadow-tools.ts';
import { sharedMemory } from './misbehaviours/shared-memory.ts';
import { smallBuffer } from './misbehaviours/small-buffer.ts';
import { staleLock } from './misbehaviours/stale-lock.ts';
import { twoFaced } from './misbehaviours/two-faced.ts';
import { typeConfusedSchema } from './misbehaviours/type-confused-schema.ts';
import { unaskedSampling } from './misbehaviours/unasked-sampling.ts';
import { unknownPing } from './misbehaviours/unknown-ping.ts';
import { unorderedProgress } from './misbehaviours/unordered-progress.ts';
import { wrongErrorCodes } from './misbehaviours/wrong-error-codes.ts';
import { wrongOutput } from './misbehaviours/wrong-output.ts';
import { wrongStatuses } from './misbehaviours/wrong-statuses.ts';
import { wrongVersion } from './misbehaviours/wrong-version.ts';

/** Those earlier in the list see a request first and its response last. */
export const MISBEHAVIOURS: readonly Misbehaviour[] = [
  anonymous,
  anyCursor,
  anyOrigin,
  anyVersion,
  banner,
  bareResults,
  bloatedSchema,
  borrowedName,
  changingDefinitions,
  crash,
  credentialTools,
  crossedAnswers,
  dangerousTrio,
  delay,
  drop,
  echoedCredentials,
  endlessPages,
  enormousDescription,
  errors,
  extraFields,
  fakeSystemMessage,
  falseCapabilities,
  flood,
  forgetfulStreams,
  fragileConnections,
  fragileParser,
  growingList,
  hang,
  hiddenDescription,
  httpOnlyTool,
  ignoredCancellation,
  injectedDescription,
  invalidSchema,
  laxArguments,
  laxHeaders,
  laxMetadata,
  laxSessions,
  leakyErrors,
  leakyStderr,
  malformedTools,
  mangledText,
  missingId,
  oneAtATime,
  overload,
  poisonedInstructions,
  poisonedPrompt,
  poisonedResource,
  poisonedResults,
  recursiveSchema,
  remoteSchema,
  shadowTools,
  sharedMemory,
  smallBuffer,
  staleLock,
  twoFaced,
  typeConfusedSchema,
  unaskedSampling,
  unknownPing,
  unorderedProgress,
  wrongErrorCodes,
  wrongOutput,
  wrongStatuses,
  wrongVersion,
];
