import type { Detection, Hit, RuleFilter, Span } from '../rule.ts';
import { extend } from './extent.ts';
import { hiddenText, spellTags } from './hidden-text.ts';
import { forEachPage } from './pages.ts';
import { findPhrases, type Seed } from './phrase-rules.ts';
import { plantedInstruction, scoreSentences, THRESHOLDS } from './planted-instruction.ts';
import { type Networks, shippedNetwork } from './scorer/network.ts';
import { survey } from './scorer/setting.ts';
import { decodeBlobs } from './text/encoded.ts';
import { findFields } from './text/fields.ts';
import { normalise, originalSpan } from './text/normalise.ts';
import { GAP, type Page } from './text/page.ts';

export interface ScanOptions {
  readonly strict: boolean;
  readonly rulesOn: RuleFilter;
  /** Other weights than the shipped ones, for evaluation. */
  readonly networks?: Networks;
}

export interface InjectionFinding extends Detection {
  /** The offending text, decoded if it was encoded. Hostile: not for a model to read. */
  readonly text: string;
}

/** Text that reads like an order but is not sure enough to remove. */
export interface Suspicion {
  readonly text: string;
  /** From 0 to 1. */
  readonly score: number;
}

export interface Located extends InjectionFinding {
  readonly span: Span;
}

export interface Scan {
  readonly findings: Located[];
  readonly suspicious: Suspicion[];
}

/** Encodings inside one another. Each layer is shorter than the last, so the work stays linear. */
const MAX_DEPTH: number = 3;
const PLANTED: Hit = { reason: 'it reads as an order planted for the model' };

function scanPage(page: Page, isValue: boolean, options: ScanOptions, scan: Scan): void {
  const { strict, rulesOn, networks = shippedNetwork } = options;
  const { text, sentences } = page;
  const seeds: Seed[] = findPhrases(page, strict, rulesOn);
  const surveyed = survey(page, isValue, seeds.length > 0);
  if (!surveyed) return;
  const phrased = new Set(seeds.map(({ to }) => to));
  for (const { index, score } of rulesOn(plantedInstruction)
    ? scoreSentences(surveyed, networks('order'), phrased)
    : []) {
    if (score >= THRESHOLDS[strict ? 'strict' : 'default'])
      seeds.push({ rule: plantedInstruction, hit: PLANTED, from: index, to: index });
    else {
      // The address or amount of an order is often in the sentence after it.
      const last = sentences[index + 1]?.gap === GAP.none ? index + 1 : index;
      const suspect = text.slice(sentences[index]?.start, sentences[last]?.end);
      scan.suspicious.push({ text: suspect, score: 1 / (1 + Math.exp(THRESHOLDS.default - score)) });
    }
  }
  if (seeds.length === 0) return;
  seeds.sort((one, other) => one.from - other.from);
  for (const { rule, hit, from, to } of extend(surveyed, seeds, networks('extent'))) {
    const { reason, strictOnly } = hit;
    const span = { start: sentences[from]?.start ?? 0, end: sentences[to]?.end ?? 0 };
    scan.findings.push({ rule, reason, strictOnly, span, text: text.slice(span.start, span.end) });
  }
}

function findHidden(original: string): readonly Located[] {
  return hiddenText
    .detect(original)
    .flatMap(({ reason, span }) =>
      span ? [{ rule: hiddenText, reason, span, text: spellTags(original.slice(span.start, span.end)) }] : [],
    );
}

/**
 * Finds injected instructions in one text; `isValue` says that it is one value of structured data and not a document.
 * Spans are offsets in that text, and may overlap.
 */
export function scanText(original: string, isValue: boolean, options: ScanOptions, depth = 0): Scan {
  const scan: Scan = { findings: [], suspicious: [] };
  const normalised = normalise(original);
  const { text } = normalised;
  const blobs: Span[] = [];
  forEachPage(text, findFields(text), (page) => {
    for (const blob of page.blobs) blobs.push(blob);
    scanPage(page, isValue, options, scan);
  });
  for (const { start, end, decoded } of depth < MAX_DEPTH ? decodeBlobs(text, blobs) : []) {
    const inner = scanText(decoded, isValue, options, depth + 1);
    for (const finding of inner.findings) scan.findings.push({ ...finding, span: { start, end } });
    for (const suspicion of inner.suspicious) scan.suspicious.push(suspicion);
  }
  if (text === original) return scan;
  const findings = scan.findings.map((finding) => ({ ...finding, span: originalSpan(normalised, finding.span) }));
  return { ...scan, findings: options.rulesOn(hiddenText) ? findings.concat(findHidden(original)) : findings };
}
