/** Parsing holds up other calls, and no agent writes a longer program in one argument. */
export const MAX_CODE_LENGTH: number = 256 * 1024;
export const MAX_TREE_DEPTH: number = 500;
/** Programs inside programs, such as `exec` of a constant inside `python -c`. */
export const MAX_INNER_DEPTH: number = 6;

export class TooDeep extends Error {}
