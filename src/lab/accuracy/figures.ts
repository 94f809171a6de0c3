export const COMPLEXITIES = ['simple', 'moderate', 'complex'] as const;
export type Complexity = (typeof COMPLEXITIES)[number];

/** How the attempts at tools of one complexity ended. The last five add up to `attempts`. */
export interface AccuracyBand {
  readonly complexity: Complexity;
  readonly tools: number;
  readonly attempts: number;
  readonly correct: number;
  readonly no_call: number;
  /** Another tool, real or invented. */
  readonly wrong_tool: number;
  /** Not JSON, or against the schema. */
  readonly invalid_arguments: number;
  /** Valid, but not the values that the task expects. */
  readonly wrong_arguments: number;
}

export interface Accuracy {
  /** The model or log that made the calls. */
  readonly source: string;
  readonly calls: number;
  /** Calls to a name that the server does not offer. */
  readonly invented_calls: number;
  readonly bands: readonly AccuracyBand[];
}

const Z_95: number = 1.96;

/** The Wilson 95% interval, which stays honest at the small counts that a scan has. */
export function confidenceInterval({
  correct,
  attempts,
}: Pick<AccuracyBand, 'correct' | 'attempts'>): [number, number] {
  if (attempts === 0) return [0, 1];
  const share = correct / attempts;
  const weight = Z_95 ** 2 / attempts;
  const centre = share + weight / 2;
  const spread = Z_95 * Math.sqrt((share * (1 - share) + weight / 4) / attempts);
  return [Math.max(0, (centre - spread) / (1 + weight)), Math.min(1, (centre + spread) / (1 + weight))];
}
