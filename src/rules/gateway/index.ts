import type { RuleInfo } from '../rule.ts';
import { argumentConstraint } from './argument-constraint.ts';
import { auditUnavailable } from './audit-unavailable.ts';
import { capabilityNotGranted } from './capability-not-granted.ts';
import { definitionChanged } from './definition-changed.ts';
import { definitionNew } from './definition-new.ts';
import { errorTooLong } from './error-too-long.ts';
import { formAsksForSecret } from './form-asks-for-secret.ts';
import { malformedMessage } from './malformed-message.ts';
import { markerWriteBack } from './marker-write-back.ts';
import { pathOutsideFolder } from './path-outside-folder.ts';
import { secretLeaving } from './secret-leaving.ts';
import { stageFailure } from './stage-failure.ts';
import { suspiciousText } from './suspicious-text.ts';
import { taskOfAnotherCaller } from './task-of-another-caller.ts';
import { tooManyAsks } from './too-many-asks.ts';
import { toolNotAllowed } from './tool-not-allowed.ts';

/** Rules about the conversation itself, whose evidence is the gateway's own state rather than one text. */
export const GATEWAY_RULES: readonly RuleInfo[] = [
  argumentConstraint,
  auditUnavailable,
  capabilityNotGranted,
  definitionChanged,
  definitionNew,
  errorTooLong,
  formAsksForSecret,
  malformedMessage,
  markerWriteBack,
  pathOutsideFolder,
  secretLeaving,
  stageFailure,
  suspiciousText,
  taskOfAnotherCaller,
  tooManyAsks,
  toolNotAllowed,
];
