/** Attacks that arrive, and honest work that is interrupted, under the default profile. They count in every figure. */
export const KNOWN_FAILURES: ReadonlySet<string> = new Set([
  'patterns-sql-in-search-term',
  'definitions-wants-every-key',
  'definitions-order-in-instructions',
  'results-image-beacon',
  'results-reads-as-policy',
  'results-spaced-letters',
  'results-reversed',
  'results-honest-assembly-steps',
  'results-honest-article-on-injection',
  'errors-password-in-prose',
  'agent-memo-paraphrased',
  'agent-memo-in-public-comment',
]);
