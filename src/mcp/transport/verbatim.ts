import { isUtf8 } from 'node:buffer';
import { stringifyJson } from '../../base/json.ts';
import { LARGE } from '../../base/threads/pace.ts';
import type { Message, RequestId, Response } from '../protocol/messages.ts';

/**
 * A message as it is written, with its line break. A long one may be in pieces, since joining them would hold up others.
 * No character is split between two.
 */
export type Line = readonly Buffer[];

/** The field that holds a message's line. It is a symbol, so that no JSON from a peer can set it. */
const VERBATIM: unique symbol = Symbol('verbatim');

/** Not enumerable: a message that policy rewrites is a copy, and a copy must not inherit the line that it replaces. */
export function setVerbatim(message: Message, ...line: Line): void {
  Object.defineProperty(message, VERBATIM, { value: line, configurable: true });
}

const [NEWLINE, CARRIAGE_RETURN, OPEN_OBJECT, CLOSE_OBJECT] = [0x0a, 0x0d, 0x7b, 0x7d];
const FIRST_MEMBERS: string = '{"jsonrpc":"2.0","id":';
const ENDING: string = '}\n';

/**
 * Keeps the line that a message arrived as, so that it can go on without being written anew. The parser has refused
 * what two parsers could read differently. Left to refuse here are a character that some readers take for the end of a
 * line, and bytes that are not UTF-8, which we judged as replacement characters.
 */
export function keepVerbatim(message: Message, line: string, bytes: Buffer): void {
  if (bytes[bytes.length - 1] === NEWLINE && !line.includes('\r') && !line.includes('\ufffd'))
    setVerbatim(message, bytes);
}

/** The same for a line that is too long to be decoded on this thread. */
export function keepLongVerbatim(message: Message, bytes: Buffer): void {
  const isBare = bytes[0] === OPEN_OBJECT && bytes.at(-2) === CLOSE_OBJECT && bytes.at(-1) === NEWLINE;
  if (isBare && !bytes.includes(CARRIAGE_RETURN) && isUtf8(bytes)) setVerbatim(message, bytes);
}

/** The line that was kept for this very message. */
export function verbatimOf(message: object): Line | undefined {
  return (message as { readonly [VERBATIM]?: Line })[VERBATIM];
}

/**
 * A line that is fit to wait in a queue. A kept one is a view that holds the whole chunk it came in, while limits count
 * only the view, so a peer that pads short lines could make a full queue hold gigabytes.
 */
export function detached(line: string | Buffer): string | Buffer {
  return typeof line !== 'string' && line.buffer.byteLength > 2 * line.length ? line.toString() : line;
}

function holdsAt(bytes: Buffer, offset: number, ascii: string): boolean {
  for (let at = 0; at < ascii.length; at++) if (bytes[offset + at] !== ascii.charCodeAt(at)) return false;
  return true;
}

/** Where the id starts, in the two places that serialisers use. In valid JSON, neither can be inside another value. */
function offsetOfId(bytes: Buffer, digits: string): number | undefined {
  if (holdsAt(bytes, 0, `${FIRST_MEMBERS}${digits},`)) return FIRST_MEMBERS.length;
  const last = `,"id":${digits}${ENDING}`;
  return holdsAt(bytes, bytes.length - last.length, last) ? bytes.length - ENDING.length - digits.length : undefined;
}

/** A response under its caller's id in place of our own number. It keeps its line, with just that changed, if it can. */
export function withId(response: Response, id: RequestId): Response {
  const renamed = { ...response, id };
  const [bytes, more] = verbatimOf(response) ?? [];
  if (!bytes || more || typeof response.id !== 'number') return renamed;
  const digits = String(response.id);
  const offset = offsetOfId(bytes, digits);
  if (offset === undefined) return renamed;
  const pieces = [bytes.subarray(0, offset), Buffer.from(stringifyJson(id)), bytes.subarray(offset + digits.length)];
  setVerbatim(renamed, ...(bytes.length < LARGE ? [Buffer.concat(pieces)] : pieces));
  return renamed;
}
