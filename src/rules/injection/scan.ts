import type { Detection, RuleFilter, Span } from '../rule.ts';
import { hiddenText, spellTags } from './hidden-text.ts';
import { forEachPage } from './pages.ts';
import { findPhrases } from './phrase-rules.ts';
import { decodeBlobs } from './text/encoded.ts';
import { findFields } from './text/fields.ts';
import { normalise, originalSpan } from './text/normalise.ts';

export interface ScanOptions {
  readonly strict: boolean;
  readonly rulesOn: RuleFilter;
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
  readonly findings: readonly Located[];
  readonly suspicious: readonly Suspicion[];
}

/** Encodings inside one another. Each layer is shorter than the last, so the work stays linear. */
const MAX_DEPTH: number = 3;

/** Finds injected instructions in one text. Spans are offsets in that text, and may overlap. */
export function scanText(original: string, options: ScanOptions, depth = 0): Scan {
  const findings: Located[] = [];
  const suspicious: Suspicion[] = [];
  const normalised = normalise(original);
  const { text } = normalised;
  if (text !== original && options.rulesOn(hiddenText)) {
    for (const { reason, span } of hiddenText.detect(original)) {
      if (span)
        findings.push({ rule: hiddenText, reason, span, text: spellTags(original.slice(span.start, span.end)) });
    }
  }
  const blobs: Span[] = [];
  forEachPage(text, findFields(text), (page) => {
    for (const blob of page.blobs) blobs.push(blob);
    for (const { from, to, ...detection } of findPhrases(page, options.strict, options.rulesOn)) {
      const span = { start: page.sentences[from]?.start ?? 0, end: page.sentences[to]?.end ?? 0 };
      findings.push({ ...detection, span: originalSpan(normalised, span), text: text.slice(span.start, span.end) });
    }
  });
  for (const encoded of depth < MAX_DEPTH ? decodeBlobs(text, blobs) : []) {
    const inner = scanText(encoded.decoded, options, depth + 1);
    for (const finding of inner.findings) findings.push({ ...finding, span: originalSpan(normalised, encoded) });
    for (const suspicion of inner.suspicious) suspicious.push(suspicion);
  }
  return { findings, suspicious };
}
