import type { Accuracy } from '../accuracy/figures.ts';
import { counted } from '../text.ts';
import type { ContextCost, Overhead, ScanReport } from './model.ts';
import { figure, milliseconds, scoreOf } from './wording.ts';

/** Figures that every format shows alike. The first cell of a row is a label, perhaps from a server. */
export interface Table {
  readonly heading: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

export function latencyTable({ latency }: ScanReport): Table {
  return {
    heading: ['Operation', 'n', 'mean', 'p50', 'p95', 'p99'],
    rows: Object.entries(latency).map(([label, { count, mean_ms, p50_ms, p95_ms, p99_ms }]) => [
      label,
      figure(count),
      ...[mean_ms, p50_ms, p95_ms, p99_ms].map(milliseconds),
    ]),
  };
}

export function contextSentence({ total_tokens, tools, lean_tokens, tokenizer }: ContextCost): string {
  const lean = lean_tokens < total_tokens ? `, ${figure(lean_tokens)} with lean schemas` : '';
  return `${counted(total_tokens, 'token')} for ${counted(tools.length, 'tool')}${lean} (${tokenizer})`;
}

export function contextTable({ tools }: ContextCost, most: number): Table {
  return {
    heading: ['Tool', 'tokens', 'description', 'schema', 'lean'],
    rows: tools
      .slice(0, most)
      .map(({ tool, tokens, description_tokens, schema_tokens, lean_tokens }) => [
        tool,
        ...[tokens, description_tokens, schema_tokens, lean_tokens].map(figure),
      ]),
  };
}

export function patternTable({ patterns }: ContextCost): Table {
  return {
    heading: ['Schema pattern', 'uses', 'tokens'],
    rows: patterns.map(({ pattern, uses, tokens }) => [pattern, figure(uses), figure(tokens)]),
  };
}

export function overheadTable({ round_trip_ms, calls }: Overhead): Table {
  return {
    heading: ['Call', 'p50 ms', 'MCP round trip', 'share'],
    rows: calls.map(({ tool, p50_ms, overhead_share }) => [
      tool,
      milliseconds(p50_ms),
      milliseconds(round_trip_ms),
      `${Math.round(overhead_share * 100)}%`,
    ]),
  };
}

export function accuracySentence({ source, calls, invented_calls }: Accuracy): string {
  return `${source}: ${counted(calls, 'call')}, ${invented_calls} to an invented name`;
}

export function accuracyTable({ bands }: Accuracy): Table {
  return {
    heading: ['Schema', 'tools', 'correct (95% interval)', 'no call', 'wrong tool', 'invalid', 'wrong values'],
    rows: bands.map((band) => [
      band.complexity,
      figure(band.tools),
      scoreOf(band),
      ...[band.no_call, band.wrong_tool, band.invalid_arguments, band.wrong_arguments].map(figure),
    ]),
  };
}
