import type { Value } from './facts.ts';

/** The name of a Python file that the program has opened, and with `.read()` of its text. */
export const SOURCE_FILE: string = '(source file)';
export const SOURCE_TEXT: string = `${SOURCE_FILE}.read()`;

/** Where downloads land and where streams pass for files. */
const SCRATCH: RegExp = /(?:^|\/)(?:tmp|dev|proc|downloads)\//i;
const IN_HOME: RegExp = /^\/(?:home|Users)\/[^/]+\//;

export function isSourcePath(path: string | undefined): boolean {
  return path?.endsWith('.py') === true && !/:\/\/|^[/\\]{2}/.test(path) && !SCRATCH.test(path.replace(IN_HOME, ''));
}

/** A Python file that is named in the code, or its text, if this call returns it. Running that is as good as an import. */
export function sourceFrom(callee: string, first: Value): Value | undefined {
  if (/^(?:io\.|codecs\.)?open$/.test(callee)) return isSourcePath(first.text) ? { name: SOURCE_FILE } : undefined;
  const isText = callee === `${SOURCE_FILE}.read` || (callee === 'compile' && first.name === SOURCE_TEXT);
  return isText ? { name: SOURCE_TEXT } : undefined;
}
