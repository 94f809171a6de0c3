import { InvalidArgumentError } from 'commander';

/** Parses an option's value as a whole number in a range. */
export function wholeNumber(least: number, most: number = 2 ** 31 - 1): (text: string) => number {
  return (text: string): number => {
    const value = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

/** Collects an option that may be given several times. */
export function repeated(value: string, earlier: readonly string[] = []): readonly string[] {
  return [...earlier, value];
}

/** The same, where one value may also hold several, separated by commas. */
export function commaSeparated(value: string, earlier: readonly string[] = []): readonly string[] {
  return [...earlier, ...value.split(',').map((item) => item.trim())];
}
