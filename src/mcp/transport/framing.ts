import { type Awaitable, andThen } from '../../base/awaitable.ts';
import { messageOf } from '../../base/errors.ts';
import { stringifyJson } from '../../base/json.ts';
import type { WireLimits } from '../../base/limits.ts';
import { DEFAULT_JOB_SECONDS, perform, staysHere } from '../../base/threads/job.ts';
import { bufferOf, PARSE, textOf, WRITE } from '../../base/threads/json-jobs.ts';
import { joined } from '../../base/threads/pace.ts';
import { EDGE_LENGTH, type Frame, faultFromEdges, frameOf, parseFrame } from '../protocol/frame.ts';
import { ErrorCode, type Message } from '../protocol/messages.ts';
import type { Sender } from './sender.ts';
import { setVerbatim, verbatimOf } from './verbatim.ts';

/** `parseFrame`, on a side thread if the frame is large. Never rejects. */
export function readFrame(
  source: string | Buffer,
  limits: WireLimits,
  caller: Sender,
  trims: boolean = false,
): Awaitable<Frame> {
  if (staysHere(PARSE, { content: source })) return parseFrame(textOf(source, trims), limits);
  const edge = (from: number, to?: number): string =>
    textOf(typeof source === 'string' ? source.slice(from, to) : source.subarray(from, to), trims);
  const [start, end] = [edge(0, EDGE_LENGTH), edge(-EDGE_LENGTH)];
  // A frame that is not read leaves no verdict, so the operator's limit can only give parsing more time.
  const load = { caller, content: source, seconds: Math.max(DEFAULT_JOB_SECONDS, limits.judgeSeconds ?? 0) };
  const parsing = perform(PARSE, { source, maxDepth: limits.maxDepth, trims }, load);
  const frame = andThen(parsing, (parsed) => frameOf(parsed, start, end, limits));
  const unread = (error: unknown): Frame =>
    faultFromEdges(start, end, `the frame could not be read: ${messageOf(error)}`, ErrorCode.internal);
  return frame instanceof Promise ? frame.catch(unread) : frame;
}

/**
 * Has a large message written on a side thread, and keeps that as its line. Nothing is waited for if the message is
 * small or has its line already. Should the thread fail, the message is written in the usual way.
 */
export function prepareLine(message: Message, caller: Sender): Awaitable<void> {
  const load = { caller, content: message };
  if (verbatimOf(message) || staysHere(WRITE, load)) return;
  const written = andThen(perform(WRITE, message, load), (bytes) => setVerbatim(message, bufferOf(bytes)));
  return written?.catch((): void => {});
}

/** A message as the body of an HTTP request. */
export function bodyOf(message: Message, caller: Sender): Awaitable<string | Buffer> {
  if (staysHere(WRITE, { content: message })) return stringifyJson(message);
  return andThen(prepareLine(message, caller), (): Awaitable<string | Buffer> => {
    const line = verbatimOf(message);
    return line ? andThen(joined(line), (bytes) => bytes.subarray(0, -1)) : stringifyJson(message);
  });
}
