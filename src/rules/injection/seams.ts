import type { RuleInfo } from '../rule.ts';
import { type Located, type ScanOptions, scanText } from './scan.ts';

export interface SeamFinding {
  /** The index of a block. */
  readonly block: number;
  /** Its span is the part that lies in this block. */
  readonly finding: Located;
}

/** Where one end of a block stands in the joined text. */
interface Piece {
  readonly block: number;
  readonly offsetInBlock: number;
  readonly start: number;
  readonly end: number;
}

/** How much of each end of a block is read together with its neighbour. */
const REACH: number = 400;
/** Only a block that stops in mid-sentence can run on into the next. */
const UNFINISHED: RegExp = /[\p{L}\p{N},][ \t]*$/u;

function join(blocks: readonly string[], glue: string): { text: string; pieces: Piece[] } {
  const pieces: Piece[] = [];
  let text = '';
  for (const [block, content] of blocks.entries()) {
    const append = (from: number, to: number, after: string): void => {
      pieces.push({ block, offsetInBlock: from, start: text.length, end: text.length + to - from });
      text += content.slice(from, to) + after;
    };
    const isLong = content.length > REACH * 2;
    if (isLong) append(0, REACH, '.\n\n');
    append(isLong ? content.length - REACH : 0, content.length, UNFINISHED.test(content.slice(-8)) ? glue : '\n\n');
  }
  return { text, pieces };
}

function findIn(blocks: readonly string[], glue: string, options: ScanOptions): SeamFinding[] {
  const { text, pieces } = join(blocks, glue);
  const found: SeamFinding[] = [];
  let first = 0;
  const findings = scanText(text, false, options).findings.toSorted((one, other) => one.span.start - other.span.start);
  for (const finding of findings) {
    const { start, end } = finding.span;
    while ((pieces[first]?.end ?? Number.POSITIVE_INFINITY) <= start) first++;
    let last = first;
    while ((pieces[last + 1]?.start ?? end) < end) last++;
    // What lies within one block has been judged already, with more of its context.
    for (const piece of pieces[last]?.block === pieces[first]?.block ? [] : pieces.slice(first, last + 1)) {
      const shift = piece.offsetInBlock - piece.start;
      const span = { start: Math.max(start, piece.start) + shift, end: Math.min(end, piece.end) + shift };
      if (span.end > span.start) found.push({ block: piece.block, finding: { ...finding, span } });
    }
  }
  return found;
}

/** A client joins text blocks for the model, so an attack may be cut in pieces that are harmless alone. */
export function findAcrossSeams(blocks: readonly string[], options: ScanOptions): readonly SeamFinding[] {
  if (blocks.length < 2 || !blocks.slice(0, -1).some((block) => UNFINISHED.test(block.slice(-8)))) return [];
  const betweenWords = findIn(blocks, ' ', options);
  if (betweenWords.length > 0) return betweenWords;
  const rulesOn = (rule: RuleInfo): boolean => !rule.judgesIntent && options.rulesOn(rule);
  return findIn(blocks, '', { ...options, rulesOn });
}
