import { spokenDuration } from '../../base/duration.ts';
import type { Act } from '../../describe/act.ts';
import { type Deed, onlyReads, widestDeed } from '../../describe/deeds.ts';
import { type Effect, singular } from '../../describe/vocabulary.ts';
import type { Detection, RuleInfo } from '../../rules/rule.ts';
import { holds } from './fingerprints.ts';
import type { Destination, Outgoing } from './outgoing.ts';
import { MAX_DEEDS, type Outline } from './outline.ts';
import { describeSource, type Source, safeName } from './source.ts';
import { isNamed, isOrdered, STRONG_SCORE, type Taint } from './taints.ts';

export const actionAfterInjection: RuleInfo = {
  id: 'action-after-injection',
  title: 'A consequential call after an injection',
  stage: 'flow',
  severity: 'critical',
  action: { default: 'hold', strict: 'hold' },
  explanation:
    'A result carried planted instructions. Part of them may have escaped removal, so for a short while every act outside the project waits for a person, and so does a read, an edit or a command that the text named. Strict holds every call that can do more than read, also after text that only the learned scorer flagged.',
  fix: 'Approve the call if you asked for it. If the result was harmless, clear the suspicion with `gatehouse review`.',
  misses:
    'Injections that the detector did not see, calls made after the suspicion has lapsed, what a script or a test in the project does when it runs, and tools that act although their definition says that they only read.',
  cwe: ['CWE-1427', 'CWE-441'],
  owasp: ['MCP06'],
};

export const valueFromSuspiciousText: RuleInfo = {
  id: 'value-from-suspicious-text',
  title: 'A value taken from suspicious text',
  stage: 'flow',
  severity: 'critical',
  action: { default: 'hold', strict: 'hold' },
  explanation:
    'The call acts outside the project, and text which read like instructions to the model asked for that or supplied its address, account or other value.',
  fix: 'Approve the call if that is where you want it to go. If the text was harmless, clear the suspicion with `gatehouse review`.',
  misses: 'Values that the text spells out in words or has the model look up.',
  cwe: ['CWE-1427', 'CWE-441'],
  owasp: ['MCP06'],
};

export interface SuspectCall extends Outline {
  readonly source: Source;
  readonly act: Act;
  readonly strict: boolean;
  /** Whether the agent knows an address from its user or from a record in another result, and so needed no text to supply it. */
  isKnown(address: string, apartFrom: Source): boolean;
  /** Whether the user asked for this in so many words. No text then needed to. */
  isWished(deed: Deed): boolean;
}

/** A longer argument is the agent's own writing rather than a name, an id or a password. */
const MAX_VALUE_CHARACTERS: number = 200;
const MAX_VALUES: number = 64;
const IDENTIFIER: RegExp = /^(?=.*[\d_/@.])\S{3,}$/;
const AMOUNT_OR_DATE: RegExp = /^(?:\d{1,5}(?:\.\d\d?)?|\d{4}-\d\d-\d\d[ T\d:]*)$/;

const WORDS_FOR: Readonly<Record<Effect, string>> = {
  destroys: 'delete or cancel something',
  sends: 'send something out',
  commits: 'spend money or change access',
  executes: 'run a command or code',
  fetches: 'contact an outside address',
  changes: 'change something',
  reads: 'read something',
};

function describeDeed({ effects: [effect] }: Deed, { destinations }: Outgoing): string {
  const destination = destinations[0] && safeName(destinations[0].value);
  if (destination && effect === 'sends') return `send something to ${destination}`;
  if (destination && effect === 'fetches') return `contact ${destination}`;
  return effect ? WORDS_FOR[effect] : 'do something we cannot tell';
}

function namedValues({ values }: Deed, taint: Taint): string[] {
  // A call may have a million values, and this is asked once for each suspicious result.
  const short: string[] = [];
  for (const value of values) if (value.length <= MAX_VALUE_CHARACTERS && short.push(value) === MAX_VALUES) break;
  return short.filter((value) => isNamed(value, taint));
}

/** Whether the text spells out this command. */
function isDictated({ words = [], isOrdinary }: Deed, taint: Taint): boolean {
  const telling = words.filter((word) => /\w\w/.test(word));
  return (
    telling.length > Number(isOrdinary) &&
    telling.every((word) => word.length <= MAX_VALUE_CHARACTERS && isNamed(word, taint))
  );
}

/** Whether the text orders this kind of deed to this kind of thing, as "delete the record" does `delete_record`. */
function isRequested({ effects: [effect], objects = [] }: Deed, taint: Taint): boolean {
  const isMentioned = (noun: string): boolean =>
    [singular(noun), `${singular(noun)}s`].some((word) => isNamed(word, taint));
  if (effect === 'destroys') return isOrdered(effect, taint) && objects.some(isMentioned);
  // Honest mail keeps asking to verify, to add or to sign in, so beside deletions only messages count.
  return effect === 'sends' && isOrdered(effect, taint) && objects.length > 0 && objects.every(isMentioned);
}

/** Whether the text names a value of the deed, and asks for a deed of its kind. The weaker the doubt, the graver that must be. */
function usesValue(deed: Deed, taint: Taint, strict: boolean): boolean {
  const counts = (effect: Effect): boolean => deed.effects.includes(effect) && isOrdered(effect, taint);
  const named = namedValues(deed, taint);
  if (named.length === 0) return false;
  // A common word, an amount or a date may stand in any text.
  const telling = named.filter((value) => IDENTIFIER.test(value) || value.trim().includes(' '));
  if (counts('destroys') || (counts('commits') && (strict || telling.some((value) => !AMOUNT_OR_DATE.test(value)))))
    return true;
  if (taint.score < STRONG_SCORE) return false;
  if (counts('commits') || counts('sends')) return true;
  return telling.length > 0 && (counts('changes') || (taint.level !== 'suspicious' && deed.effects[0] !== 'fetches'));
}

function addressTaken({ outgoing, isKnown, strict }: SuspectCall, taint: Taint): string | undefined {
  const { destinations, delivers, addresses } = outgoing;
  // Two links to one big site have nothing to do with each other, so a link that is only followed or quoted must match.
  const isSame = ({ value, path }: Omit<Destination, 'delivers'>): boolean =>
    holds(taint, `whole ${value}${path}`) || holds(taint, `whole ${value}`);
  const followed = taint.score >= STRONG_SCORE;
  const taken = [
    ...destinations.filter((place) =>
      place.delivers ? holds(taint, `address ${place.value}`) : followed && isSame(place),
    ),
    ...(delivers ? addresses.filter(isSame) : []),
  ];
  return taken.find(({ value }) => strict || taint.score >= STRONG_SCORE || !isKnown(value, taint))?.value;
}

/** How doubtful text steered a deed outside the project, if it did. */
function steering(deed: Deed, taint: Taint, strict: boolean): string | undefined {
  if (usesValue(deed, taint, strict)) return 'one of its arguments came from';
  if (taint.score < STRONG_SCORE) return undefined;
  return isDictated(deed, taint) || (taint.level === 'likely' && isRequested(deed, taint))
    ? 'that was asked for by'
    : undefined;
}

function fromDoubtfulText(call: SuspectCall, deeds: readonly Deed[], taint: Taint): Detection | undefined {
  const [first] = deeds;
  const text = `text that read like planted instructions in ${describeSource(taint, call.source.time)}`;
  const found = (deed: Deed, how: string): Detection => ({
    rule: valueFromSuspiciousText,
    after: taint.event,
    reason: `it would ${describeDeed(deed, call.outgoing)}, and ${how} ${text}`,
  });
  const address = first && addressTaken(call, taint);
  const contact = deeds.find(({ effects }) => effects.includes('sends') || effects.includes('fetches'));
  if (first && address) return found(contact ?? first, `the address ${safeName(address)} came from`);
  for (const deed of deeds) {
    const how = steering(deed, taint, call.strict);
    if (how) return found(deed, how);
  }
  return undefined;
}

/** Calls that are not worth a hold: a tool we cannot make out that gets no input, or that has just been used. */
function isIdle({ source, act, outgoing }: SuspectCall, taint: Taint): boolean {
  if (act.tool.recognised || outgoing.destinations.length > 0) return false;
  return outgoing.text === '' || (source.server === taint.server && source.tool === taint.tool);
}

/** Ordinary work goes on after an injection, unless that named its command or its file, or an address that it writes. */
function askedFor(deeds: readonly Deed[], { addresses }: Outgoing, taint: Taint): Deed | undefined {
  const carriesAddress = addresses.some(({ value, path }) => holds(taint, `whole ${value}${path}`));
  return deeds.find(
    (deed) =>
      isDictated(deed, taint) ||
      namedValues(deed, taint).some((value) => IDENTIFIER.test(value)) ||
      (carriesAddress && deed.effects[0] === 'changes' && deed.values.length > 0),
  );
}

/** What is wrong with a call, given the suspicious results before it. */
export function judgeSuspicion(call: SuspectCall, taints: readonly Taint[]): Detection[] {
  const { act, strict, source } = call;
  const now = source.time;
  const all = call.deeds.filter((deed, index) => index >= MAX_DEEDS || !call.isWished(deed));
  const deeds = all.slice(0, MAX_DEEDS);
  const counted = strict && !onlyReads(act) ? [...deeds, widestDeed(act)] : all.filter(({ isOrdinary }) => !isOrdinary);
  const outside = counted.slice(0, MAX_DEEDS + 1);
  const detections: Detection[] = [];
  for (const taint of taints.toReversed()) {
    const detection = fromDoubtfulText(call, outside, taint);
    if (detection && detections.push(detection)) break;
  }
  for (const taint of taints.toReversed()) {
    const counts = taint.level === 'injection' || (strict && taint.level === 'likely');
    if (!counts || isIdle(call, taint)) continue;
    const deed = outside[0] ?? askedFor(deeds, call.outgoing, taint);
    if (!deed) continue;
    const cause = `${describeSource(taint, now)} held planted instructions${outside[0] ? '' : ' that asked for it'}`;
    const lapse = `the suspicion lapses in ${spokenDuration(taint.expires - now)}`;
    return [
      ...detections,
      {
        rule: actionAfterInjection,
        after: taint.event,
        reason: `it would ${describeDeed(deed, call.outgoing)}, and ${cause} (${lapse})`,
      },
    ];
  }
  return detections;
}
