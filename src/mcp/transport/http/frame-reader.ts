import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import { type Awaitable, andThen } from '../../../base/awaitable.ts';
import type { WireLimits } from '../../../base/limits.ts';
import { LineSplitter } from '../../../base/lines.ts';
import { joined } from '../../../base/threads/pace.ts';
import type { HttpResponse } from '../../../network/http-client.ts';
import { InOrder } from '../../in-order.ts';
import type { Frame } from '../../protocol/frame.ts';
import { ErrorCode } from '../../protocol/messages.ts';
import { pauseWhile } from '../congestion.ts';
import { readFrame } from '../framing.ts';
import type { Sender } from '../sender.ts';
import { EVENTS_TYPE, hasType } from './body.ts';

/** How far a stream of events has got: what a client needs to resume it. */
export interface StreamPosition {
  lastEventId?: string;
  retryMs?: number;
}

export interface FrameHandlers {
  onFrame(frame: Frame): void;
  /** The `endpoint` event of the 2024 transport. */
  onEndpoint?(reference: string): void;
  readonly position?: StreamPosition;
  readonly sender: Sender;
  congestion?(): Promise<void> | undefined;
}

export interface BodyParser {
  push(chunk: Buffer): void;
  end(): void;
  /** A large frame is read on another thread, and those after it wait their turn here. */
  readonly order: InOrder;
}

export type Ending = 'complete' | 'broken' | 'too-large';

const LOOKS_LIKE_EVENTS: RegExp = /^\s*(?:event|data|id|retry)?:/;
const HEADER_SAFE: RegExp = /^[ -~]{1,1024}$/;

const LONGEST_INDENT: number = 1024;

/** Room for a field's name beside a frame of the greatest size. */
const FIELD_NAME_LENGTH: number = 16;

/** Server-sent events. Comments, junk lines, empty events and events of other types carry no frame. */
export function eventParser(limits: WireLimits, handlers: FrameHandlers, onOverflow: () => void): BodyParser {
  const { position = {}, sender } = handlers;
  const order = new InOrder();
  const decoder = new StringDecoder();
  let started = false;
  let overflowed = false;
  function overflow(): void {
    if (!overflowed) onOverflow();
    overflowed = true;
  }
  const parser = createParser({
    maxBufferSize: limits.maxFrameBytes + FIELD_NAME_LENGTH,
    onError: (error): unknown => error.type === 'max-buffer-size-exceeded' && overflow(),
    onRetry: (ms): void => {
      position.retryMs = ms;
    },
    onEvent: ({ id, event = 'message', data }): void => {
      if (Buffer.byteLength(data) > limits.maxFrameBytes) overflow();
      if (overflowed) return;
      if (id !== undefined) position.lastEventId = HEADER_SAFE.test(id) ? id : undefined;
      if (event === 'endpoint') handlers.onEndpoint?.(data);
      else if (event === 'message' && data.trim() !== '')
        void order.run(() => andThen(readFrame(data, limits, sender), handlers.onFrame));
    },
  });
  function feed(text: string): void {
    if (overflowed || text === '') return;
    parser.feed(started ? text : text.replace(/^\ufeff/, ''));
    started = true;
  }
  return { order, push: (chunk): void => feed(decoder.write(chunk)), end: (): void => feed(`${decoder.end()}\n\n`) };
}

/** One JSON text over any number of lines, or a stream of texts a line each. Lines before a text are skipped. */
export function jsonParser(limits: WireLimits, handlers: FrameHandlers, onOverflow: () => void): BodyParser {
  const order = new InOrder();
  let unfinished: string[] = [];
  let bytes = 0;
  let overflowed = false;
  function overflow(): void {
    if (!overflowed) onOverflow();
    overflowed = true;
    unfinished = [];
  }
  function keep(line: string | Buffer, isPart: boolean): void {
    if (isPart) unfinished.push(line.toString().trim());
    bytes += typeof line === 'string' ? Buffer.byteLength(line) + 1 : line.length;
    if (bytes > limits.maxFrameBytes + 1) overflow();
  }
  function take(line: string | Buffer): Awaitable<void> {
    if (overflowed) return;
    const start = (typeof line === 'string' ? line : line.toString('utf8', 0, LONGEST_INDENT)).trimStart();
    if (unfinished.length > 0) return keep(line, start !== '' || typeof line !== 'string');
    if (!/^[[{]/.test(start || line.toString().trimStart())) return keep(line, false);
    return andThen(readFrame(line, limits, handlers.sender, true), (frame) => {
      if ('fault' in frame && frame.code === ErrorCode.parse) return keep(line, true);
      bytes = 0;
      handlers.onFrame(frame);
    });
  }
  function finish(): Awaitable<void> {
    if (unfinished.length === 0) return;
    return andThen(readFrame(unfinished.join('\n'), limits, handlers.sender), handlers.onFrame);
  }
  const lines = new LineSplitter(limits.maxFrameBytes, {
    onLine: (line): void => void order.run(() => take(line)),
    onLongLine: (pieces): void => void order.run(() => andThen(joined(pieces), take)),
    onOverflow: overflow,
  });
  return {
    order,
    push: (chunk): void => lines.push(chunk),
    end: (): void => {
      lines.flush();
      void order.run(finish);
    },
  };
}

/** Reads the frames in a response, whatever its status, and whether or not its content type tells the truth. */
export function readFrames(response: HttpResponse, limits: WireLimits, handlers: FrameHandlers): Promise<Ending> {
  return new Promise((resolve) => {
    const { body } = response;
    let parser: BodyParser | undefined;
    function onOverflow(): void {
      resolve('too-large');
      body.destroy();
    }
    function parserFor(first: Buffer): BodyParser {
      const events = hasType(response, EVENTS_TYPE) || LOOKS_LIKE_EVENTS.test(first.toString('latin1', 0, 16));
      return (events ? eventParser : jsonParser)(limits, handlers, onOverflow);
    }
    const reasonToWait = (): Promise<void> | undefined => parser?.order.backlog ?? handlers.congestion?.();
    const endAs = (ending: Ending): void => void andThen(parser?.order.backlog, () => resolve(ending));
    if (body.destroyed) resolve('broken');
    body.on('data', (chunk: Buffer) => {
      parser ??= parserFor(chunk);
      parser.push(chunk);
      const wait = reasonToWait();
      if (wait) void pauseWhile(body, reasonToWait, wait);
    });
    body.on('end', () => {
      parser?.end();
      endAs('complete');
    });
    body.on('error', () => endAs('broken')).on('close', () => endAs('broken'));
  });
}
