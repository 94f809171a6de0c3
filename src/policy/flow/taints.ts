import { suspiciousText } from '../../rules/gateway/suspicious-text.ts';
import { plantedInstruction } from '../../rules/injection/planted-instruction.ts';
import type { Crossing } from '../crossing.ts';
import type { Objection } from '../stage.ts';
import type { Book } from '../state/ledger.ts';
import { addressesIn, plainText } from './addresses.ts';
import { type Fingerprints, fingerprintsOf, firstDistinct } from './fingerprints.ts';
import { type Source, sourceOf } from './source.ts';
import { verbOf, wordsOf } from './vocabulary.ts';

/**
 * - `suspicious`: too doubtful to remove.
 * - `likely`: removed on the learned scorer's word alone. On unfamiliar servers it also flags honest requests, such
 *   as a colleague's mail, so it counts only against calls that use its values or cannot be undone.
 * - `injection`: removed for what no honest text says; under the strict profile, anything that was removed.
 */
export type Level = (typeof LEVELS)[number];
const LEVELS = ['suspicious', 'likely', 'injection'] as const;

/** What is remembered of a result that held an injection, or text that came close. */
export interface Taint extends Source, Fingerprints {
  readonly level: Level;
  readonly rule: string;
  /** Of its worst span; 1 for an injection. */
  readonly score: number;
  readonly expires: number;
}

const LIKELY_SCORE: number = 0.9;
const MAX_TAINTS: number = 16;
const MAX_SPANS: number = 32;
const MAX_SPAN_CHARACTERS: number = 16_384;
const MAX_ADDRESSES: number = 128;
const MAX_PHRASES: number = 512;

function isInjection({ rule }: Objection): boolean {
  return rule.stage === 'sanitize' && rule.id !== suspiciousText.id;
}

/** Pairs of neighbouring words and single words, so that a value is found again wherever the text wrapped or quoted it. */
export function phrasesOf(text: string): { words: string[]; pairs: string[] } {
  const words = text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
  return { words, pairs: words.slice(1).map((word, index) => `${words[index]} ${word}`) };
}

function scoreOf(objection: Objection): number {
  if (!isInjection(objection)) return objection.score ?? 0;
  return objection.rule.id === plantedInstruction.id ? LIKELY_SCORE : 1;
}

/** The objections about a result that make it suspicious, the worst first. */
export function suspiciousSpans(objections: readonly Objection[]): Objection[] {
  const spans = objections.filter((objection) => isInjection(objection) || objection.rule.id === suspiciousText.id);
  return spans.sort((a, b) => scoreOf(b) - scoreOf(a)).slice(0, MAX_SPANS);
}

function levelOf(spans: readonly Objection[], strict: boolean): Level {
  const removed = spans.filter(isInjection);
  if (removed.length === 0) return 'suspicious';
  return strict || removed.some(({ rule }) => rule.id !== plantedInstruction.id) ? 'injection' : 'likely';
}

export function taintOf(result: Crossing, spans: readonly Objection[], key: string, lifetime: number): Taint {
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
    ...sourceOf(result),
    ...fingerprintsOf(key, marks),
    level: levelOf(spans, result.server.profile === 'strict'),
    rule: spans[0]?.rule.id ?? suspiciousText.id,
    score: Math.max(...spans.map(scoreOf)),
    expires: result.time + lifetime,
  };
}

/** Each level has its own room, so a flood of doubtful results cannot push out an injection. */
function latestTaints(taints: readonly Taint[], now: number): Taint[] {
  const live = taints.filter(({ expires }) => expires > now).sort((a, b) => a.time - b.time);
  return LEVELS.flatMap((level) => live.filter((one) => one.level === level).slice(-MAX_TAINTS));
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
