import type { Detection } from '../../rules/rule.ts';
import type { Objection } from '../stage.ts';
import { spokenDuration } from '../state/duration.ts';
import type { Book } from '../state/ledger.ts';
import { addressesIn, plainText } from './addresses.ts';
import type { ToolClass } from './classify.ts';
import { type Fingerprints, fingerprintsOf, firstDistinct, holds } from './fingerprints.ts';
import type { Outgoing } from './outgoing.ts';
import { actionAfterInjection } from './rules/action-after-injection.ts';
import { valueFromSuspiciousText } from './rules/value-from-suspicious-text.ts';
import { describeSource, type Source, safeName } from './source.ts';
import { type Trait, verbOf, wordsOf } from './vocabulary.ts';

/** What is remembered of a result that held an injection, or text that came close. */
export interface Taint extends Source, Fingerprints {
  readonly level: 'injection' | 'suspicious';
  readonly rule: string;
  readonly expires: number;
}

export interface ConsequentialCall {
  readonly source: Source;
  readonly tool: ToolClass;
  readonly outgoing: Outgoing;
}

const SUSPICIOUS_TEXT: string = 'suspicious-text';
const MAX_TAINTS: number = 16;
const MAX_SPANS: number = 32;
const MAX_SPAN_CHARACTERS: number = 16_384;
const MAX_ADDRESSES: number = 128;
const MAX_PHRASES: number = 512;
/** A longer argument is the agent's own writing rather than a name, an id or a password. */
const MAX_VALUE_CHARACTERS: number = 200;
const MAX_VALUES: number = 64;

/** Most specific first. */
const EFFECTS: readonly (readonly [Trait, string])[] = [
  ['destroys', 'delete or cancel something'],
  ['sends', 'send something out'],
  ['commits', 'spend money or change access'],
  ['executes', 'run a command or code'],
  ['fetches', 'contact an outside address'],
  ['changes', 'change something'],
];

function isInjection({ rule }: Objection): boolean {
  return rule.stage === 'sanitize' && rule.id !== SUSPICIOUS_TEXT;
}

/** Pairs of neighbouring words and single words, so that a value is found again wherever the text wrapped or quoted it. */
function phrasesOf(text: string): { words: string[]; pairs: string[] } {
  const words = text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
  return { words, pairs: words.slice(1).map((word, index) => `${words[index]} ${word}`) };
}

/** The objections about a result that make it suspicious: injections first, then by score. */
export function suspiciousSpans(objections: readonly Objection[]): Objection[] {
  const rank = (objection: Objection): number => (isInjection(objection) ? 2 : (objection.score ?? 0));
  const spans = objections.filter((objection) => isInjection(objection) || objection.rule.id === SUSPICIOUS_TEXT);
  return spans.sort((a, b) => rank(b) - rank(a)).slice(0, MAX_SPANS);
}

export function taintOf(source: Source, spans: readonly Objection[], key: string, lifetime: number): Taint {
  const text = plainText(spans.map(({ excerpt = '' }) => excerpt.slice(0, MAX_SPAN_CHARACTERS)).join('\n'));
  const { words, pairs } = phrasesOf(text);
  const addresses = addressesIn(text).flatMap(({ value, path }) => [`address ${value}`, `whole ${value}${path}`]);
  const orders = wordsOf(text).flatMap((word) => verbOf(word)?.effect ?? []);
  const marks = [
    ...new Set(orders.map((effect) => `orders ${effect}`)),
    ...firstDistinct(addresses, MAX_ADDRESSES),
    ...[...firstDistinct(words, MAX_PHRASES), ...firstDistinct(pairs, MAX_PHRASES)].map((phrase) => `phrase ${phrase}`),
  ];
  return {
    ...source,
    ...fingerprintsOf(key, marks),
    level: spans.some(isInjection) ? 'injection' : 'suspicious',
    rule: spans[0]?.rule.id ?? SUSPICIOUS_TEXT,
    expires: source.time + lifetime,
  };
}

/** Each level has its own room, so a flood of doubtful results cannot push out an injection. */
function latestTaints(taints: readonly Taint[], now: number): Taint[] {
  const live = taints.filter(({ expires }) => expires > now).sort((a, b) => a.time - b.time);
  return ['suspicious', 'injection'].flatMap((level) => live.filter((one) => one.level === level).slice(-MAX_TAINTS));
}

export function taintsBook(lifetime: number): Book<readonly Taint[], Taint> {
  return {
    name: 'taints.1',
    lifetime,
    backlog: 4 * MAX_TAINTS,
    thin: latestTaints,
    fold: (stored = [], taints, now) => latestTaints([...stored, ...taints], now),
  };
}

function effectOf({ tool, outgoing }: ConsequentialCall): string {
  const [trait, effect] = EFFECTS.find(([one]) => tool.traits.has(one)) ?? [undefined, 'do something we cannot tell'];
  const destination = outgoing.destinations[0]?.value;
  if (destination === undefined) return effect;
  if (trait === 'sends') return `send something to ${safeName(destination)}`;
  return trait === 'fetches' ? `contact ${safeName(destination)}` : effect;
}

/** Whether the text both asks for this kind of act and names one of the call's arguments. */
function isOrdered({ tool, outgoing }: ConsequentialCall, taint: Taint): boolean {
  const asks = (...effects: Trait[]): boolean => effects.some((effect) => holds(taint, `orders ${effect}`));
  const { traits } = tool;
  const kindAsked = traits.has('destroys')
    ? asks('destroys')
    : (traits.has('sends') && asks('sends')) || (traits.has('commits') && asks('commits', 'changes', 'sends'));
  if (!kindAsked) return false;
  return outgoing.values.slice(0, MAX_VALUES).some((value) => {
    if (value.length > MAX_VALUE_CHARACTERS) return false;
    const { words, pairs } = phrasesOf(value);
    const phrases = pairs.length > 0 ? pairs : words.filter((word) => word.length > 1);
    return phrases.length > 0 && phrases.every((phrase) => holds(taint, `phrase ${phrase}`));
  });
}

function valueTaken(call: ConsequentialCall, taint: Taint): string | undefined {
  const { destinations, values, sends } = call.outgoing;
  // Honest pages say "see this link" all the time, so doubt alone does not hold a fetch.
  if (!sends && !call.tool.traits.has('destroys') && taint.level !== 'injection') return undefined;
  // Inside a message only the very same link counts: two links to one big site have nothing to do with each other.
  const taken =
    destinations.find(({ value }) => holds(taint, `address ${value}`)) ??
    (sends ? addressesIn(values.join('\n')) : []).find(({ value, path }) => holds(taint, `whole ${value}${path}`));
  if (taken) return `the address ${safeName(taken.value)}`;
  return isOrdered(call, taint) ? 'one of its arguments' : undefined;
}

/** Calls that are not worth a hold: a tool we cannot make out that gets no input, or that has just been used. */
function isIdle({ source, tool, outgoing }: ConsequentialCall, taint: Taint): boolean {
  if (tool.recognised || tool.traits.has('fetches')) return false;
  return outgoing.values.length === 0 || (source.server === taint.server && source.tool === taint.tool);
}

/** What is wrong with a consequential call, given the suspicious results before it. */
export function judgeSuspicion(call: ConsequentialCall, taints: readonly Taint[]): Detection[] {
  const now = call.source.time;
  const detections: Detection[] = [];
  for (const taint of taints.toReversed()) {
    const value = valueTaken(call, taint);
    if (value === undefined) continue;
    const text = `text that read like planted instructions in ${describeSource(taint, now)}`;
    detections.push({
      rule: valueFromSuspiciousText,
      reason: `it would ${effectOf(call)}, and ${value} came from ${text}`,
    });
    break;
  }
  const injection = taints.findLast((taint) => taint.level === 'injection' && !isIdle(call, taint));
  if (injection) {
    const cause = `${describeSource(injection, now)} held planted instructions`;
    const lapse = `the suspicion lapses in ${spokenDuration(injection.expires - now)}`;
    detections.push({ rule: actionAfterInjection, reason: `it would ${effectOf(call)}, and ${cause} (${lapse})` });
  }
  return detections;
}
