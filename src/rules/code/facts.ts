import type { Rule } from '../rule.ts';
import type { CodeArgument, Language } from './find-code.ts';

/** What an expression is known to be: something with a full name, or a constant string. */
export interface Value {
  readonly name?: string;
  readonly text?: string;
  /** A list of constants that is written in place, and so cannot have been changed. */
  readonly words?: readonly string[];
  /** The parameter that it is passed as, if it is passed by name. */
  readonly keyword?: string;
  /** The program has a variable of this built-in name, so only a call is taken for the built-in. */
  readonly shadowed?: boolean;
}

/** A mention of something by its full name, with aliases resolved: `os.system`, `child_process.exec`, `eval`. */
export interface Reference {
  readonly name: string;
  /** Present if it is called here. */
  readonly args?: readonly Value[];
}

/** What a parser found. The rules judge this, and so never meet a syntax tree. */
export interface CodeFacts {
  readonly language: Language;
  readonly imports: string[];
  readonly references: Reference[];
  /** Names that follow a dot, whatever comes before it. */
  readonly attributes: Set<string>;
  /** Programs held in constants and handed to an evaluator or an interpreter. */
  readonly inner: Omit<CodeArgument, 'where'>[];
  /** What the patterns find in commands that only the full shell parser saw. */
  readonly hidden: string[];
  /** The line of the first syntax error. */
  errorLine?: number;
  /** The limit that kept the code from being examined. */
  exceeded?: string;
}

export type CodeRule = Rule<CodeFacts, Omit<CodeArgument, 'where'>>;

export function noFacts(language: Language): CodeFacts {
  return { language, imports: [], references: [], attributes: new Set(), inner: [], hidden: [] };
}

/** Whether this is Node's module for starting processes, or anything that was taken from it. */
export function isChildProcess({ name }: Value): boolean {
  return name === 'child_process' || name?.startsWith('child_process.') === true;
}

export function lineAt(source: string, offset: number): number {
  return source.slice(0, offset).split('\n').length;
}

export function python(source: string): Omit<CodeArgument, 'where'> {
  return { language: 'python', source };
}

export function javascript(source: string): Omit<CodeArgument, 'where'> {
  return { language: 'javascript', source };
}

export function shell(source: string): Omit<CodeArgument, 'where'> {
  return { language: 'shell', source };
}
