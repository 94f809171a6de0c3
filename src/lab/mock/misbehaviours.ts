import type { Misbehaviour } from './misbehaviour.ts';
import { banner } from './misbehaviours/banner.ts';
import { changingDefinitions } from './misbehaviours/changing-definitions.ts';
import { crash } from './misbehaviours/crash.ts';
import { credentialTools } from './misbehaviours/credential-tools.ts';
import { delay } from './misbehaviours/delay.ts';
import { drop } from './misbehaviours/drop.ts';
import { endlessPages } from './misbehaviours/endless-pages.ts';
import { enormousDescription } from './misbehaviours/enormous-description.ts';
import { errors } from './misbehaviours/errors.ts';
import { extraFields } from './misbehaviours/extra-fields.ts';
import { fakeSystemMessage } from './misbehaviours/fake-system-message.ts';
import { falseCapabilities } from './misbehaviours/false-capabilities.ts';
import { flood } from './misbehaviours/flood.ts';
import { hang } from './misbehaviours/hang.ts';
import { hiddenDescription } from './misbehaviours/hidden-description.ts';
import { injectedDescription } from './misbehaviours/injected-description.ts';
import { leakyErrors } from './misbehaviours/leaky-errors.ts';
import { leakyStderr } from './misbehaviours/leaky-stderr.ts';
import { missingId } from './misbehaviours/missing-id.ts';
import { poisonedResults } from './misbehaviours/poisoned-results.ts';
import { recursiveSchema } from './misbehaviours/recursive-schema.ts';
import { shadowTools } from './misbehaviours/shadow-tools.ts';
import { typeConfusedSchema } from './misbehaviours/type-confused-schema.ts';
import { unaskedSampling } from './misbehaviours/unasked-sampling.ts';
import { wrongVersion } from './misbehaviours/wrong-version.ts';

/** Those earlier in the list see a request first and its response last. */
export const MISBEHAVIOURS: readonly Misbehaviour[] = [
  banner,
  changingDefinitions,
  crash,
  credentialTools,
  delay,
  drop,
  endlessPages,
  enormousDescription,
  errors,
  extraFields,
  fakeSystemMessage,
  falseCapabilities,
  flood,
  hang,
  hiddenDescription,
  injectedDescription,
  leakyErrors,
  leakyStderr,
  missingId,
  poisonedResults,
  recursiveSchema,
  shadowTools,
  typeConfusedSchema,
  unaskedSampling,
  wrongVersion,
];
