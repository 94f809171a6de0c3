import type { Readable, Writable } from 'node:stream';
import { type Awaitable, andThen } from '../../base/awaitable.ts';
import { stringifyJson } from '../../base/json.ts';
import type { WireLimits } from '../../base/limits.ts';
import { LineSplitter } from '../../base/lines.ts';
import { joined } from '../../base/threads/pace.ts';
import { InOrder } from '../in-order.ts';
import { type Frame, type FrameFault, faultFromEdges, parseFrame, tooLarge } from '../protocol/frame.ts';
import { ErrorCode, type Message, type Response } from '../protocol/messages.ts';
import { type Receiver, SILENT_RECEIVER } from '../protocol/peer.ts';
import { CONGESTED_BYTES, congestionOf, pauseWhile } from './congestion.ts';
import { Connection } from './connection.ts';
import { prepareLine, readFrame } from './framing.ts';
import { detached, keepLongVerbatim, keepVerbatim, verbatimOf } from './verbatim.ts';

export interface LineChannelOptions {
  readonly remote: 'client' | 'server';
  readonly input: Readable;
  readonly output: Writable;
  readonly limits: WireLimits;
  readonly keepIds?: boolean;
  onFault?(fault: FrameFault): void;
}

/** Frames that share one write under load. A larger batch would leave the other end idle while we fill it. */
const FRAMES_PER_WRITE: number = 6;

/** Unread bytes, beyond one frame, at which a server is given up. */
const ABANDONED_BYTES: number = 256 * CONGESTED_BYTES;

/** A `Connection` over a pair of byte streams, one JSON frame a line: the stdio transport from either side. */
export class LineChannel {
  readonly connection: Connection;
  /** Settles when the other end has nothing more to say. */
  readonly inputEnded: Promise<void>;
  readonly #options: LineChannelOptions;
  /** A large frame is read and written on another thread, and the frames after it wait. */
  readonly #reading: InOrder = new InOrder();
  readonly #writing: InOrder = new InOrder();
  #gathered: number = 0;
  #isReaderBehind: boolean = false;

  constructor(options: LineChannelOptions) {
    const { input, output, remote, limits, keepIds, onFault } = options;
    this.#options = options;
    this.connection = new Connection(SILENT_RECEIVER, {
      ...{ remote, limits, keepIds, onFault },
      send: (frame): void => this.#send(frame),
      congestion: (): Promise<void> | undefined => this.#writing.backlog ?? congestionOf(output),
    });
    // A broken pipe shows as the end of input or the exit of the process; the error itself adds nothing.
    output.on('error', (): void => {});
    this.inputEnded = new Promise<void>((resolve) => {
      if (!input.readable) resolve();
      input.once('end', resolve).once('close', resolve).on('error', resolve);
    }).then(() => this.backlog);
  }

  /** While frames that have arrived are still being read, or frames to send still being written. */
  get backlog(): Promise<void> | undefined {
    return this.#reading.backlog ?? this.#writing.backlog;
  }

  /** Starts reading, and hands what arrives to `local`. */
  start(local: Receiver): void {
    const { input, limits, remote } = this.#options;
    this.connection.attach(local);
    const lines = new LineSplitter(limits.maxFrameBytes, {
      onLine: (line, bytes): void => {
        const text = line.trim();
        if (text === '') return;
        const frame = parseFrame(text, limits);
        if ('message' in frame && !frame.isAmended && text.length === line.length)
          keepVerbatim(frame.message, line, bytes);
        this.#receive(frame);
      },
      onLongLine: (pieces): void =>
        void this.#reading.run(() => andThen(joined(pieces), (bytes) => this.#receiveLong(bytes))),
      onOverflow: (): void => {
        const refusal = `The server's response was refused: ${tooLarge(limits)}`;
        if (remote === 'server') void this.#reading.run(() => this.connection.failOpenCalls(refusal));
      },
      onOverflowEnd: (start, end): void =>
        this.#receive(faultFromEdges(start, end, tooLarge(limits), ErrorCode.invalidRequest)),
    });
    input.prependOnceListener('end', () => lines.flush());
    input.on('data', (chunk: Buffer) => {
      lines.push(chunk);
      const wait = this.#reasonToWait();
      if (wait) void pauseWhile(input, this.#reasonToWait, wait);
    });
  }

  #receive(frame: Frame): void {
    if (this.#reading.backlog) void this.#reading.run(() => this.connection.receive(frame));
    else this.connection.receive(frame);
  }

  #receiveLong(bytes: Buffer): Awaitable<void> {
    return andThen(readFrame(bytes, this.#options.limits, this.connection.sender, true), (frame) => {
      if ('message' in frame && !frame.isAmended) keepLongVerbatim(frame.message, bytes);
      this.connection.receive(frame);
    });
  }

  readonly #reasonToWait = (): Promise<void> | undefined =>
    this.#reading.backlog ??
    this.connection.addresseesCongestion() ??
    // A client that stops reading is not read either, or our refusals would pile up. A server is always read,
    // since it may be unable to read until it has finished writing.
    (this.#options.remote === 'client' ? this.connection.congestion() : undefined);

  #send(frame: Message | readonly Response[]): void {
    const write = (): void => this.#write(verbatimOf(frame) ?? [`${stringifyJson(frame)}\n`]);
    void this.#writing.run(() =>
      'jsonrpc' in frame ? andThen(prepareLine(frame, this.connection.sender), write) : write(),
    );
  }

  /** A lone frame goes at once, for latency. Under load, a few share each system call, for throughput. */
  #write(line: readonly (string | Buffer)[]): void {
    const { input, output, remote, limits, keepIds } = this.#options;
    if (!output.writable) return;
    if (this.#gathered === 0) this.#isReaderBehind = output.writableLength > 0;
    // A server that several callers share is busy when they are, although it may have answered all that it was sent.
    if (this.#gathered > 0 || this.connection.isBusy || (remote === 'server' && !keepIds)) this.#gather();
    for (const piece of line) output.write(this.#isReaderBehind ? detached(piece) : piece);
    if (this.#gathered === FRAMES_PER_WRITE) this.#flush();
    // A server is read even while it is not reading, so one that only asks could pile our answers up for ever.
    if (remote === 'server' && output.writableLength > limits.maxFrameBytes + ABANDONED_BYTES) input.destroy();
  }

  #gather(): void {
    if (this.#gathered++ > 0) return;
    this.#options.output.cork();
    setImmediate(this.#flush);
  }

  readonly #flush = (): void => {
    this.#gathered = 0;
    this.#options.output.uncork();
  };
}
