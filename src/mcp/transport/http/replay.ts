import type { Message } from '../../protocol/messages.ts';
import { bytesIn, type Events, type Exchange, eventOf } from './exchange.ts';

interface KeptEvent {
  readonly stream: ResumableStream;
  readonly position: number;
  readonly text: Events;
  readonly bytes: number;
  readonly time: number;
}

const RETRY_MS: number = 1000;
const KEPT_FOR_MS: number = 5 * 60_000;
const EVENT_ID: RegExp = /^(\d{1,15})-(\d{1,15})$/;

/** A stream of events that outlives the connections which carry it. */
export class ResumableStream {
  readonly id: number;
  /** The connection in use, if there is one. */
  exchange: Exchange | undefined;
  readonly #log: ReplayLog;
  #position: number = 0;
  #written: number = 0;
  #finished: boolean = false;

  constructor(id: number, log: ReplayLog) {
    this.id = id;
    this.#log = log;
  }

  get connected(): boolean {
    return this.exchange?.open ?? false;
  }

  get finished(): boolean {
    return this.#finished;
  }

  /** Moves the stream to this connection, and sends what follows `after`: by default, what was never written. */
  attach(exchange: Exchange, after: number = this.#written): void {
    const missed = this.#log.textAfter(this, after);
    if (this.#finished && missed === '') {
      exchange.empty(204);
      return;
    }
    this.exchange?.end();
    this.exchange = exchange;
    this.#written = this.#position;
    exchange.write(missed || ': open\n\n');
    if (this.#finished) exchange.end();
  }

  /** An event with an id and no data, which lets a client resume before any message. Older clients choke on it. */
  prime(): void {
    this.#emit((id) => `id: ${id}\nretry: ${RETRY_MS}\ndata: \n\n`);
  }

  send(message: Message): void {
    this.#emit((id) => eventOf(message, id));
  }

  finish(): void {
    this.#finished = true;
    this.exchange?.end();
    this.exchange = undefined;
  }

  #emit(format: (id: string) => Events): void {
    const position = ++this.#position;
    const text = format(`${this.id}-${position}`);
    this.#log.keep({ stream: this, position, text, bytes: bytesIn(text), time: performance.now() });
    this.exchange?.write(text);
    if (this.connected) this.#written = position;
  }
}

/** The recent events of one session, bounded in bytes and in age. */
export class ReplayLog {
  readonly #maxBytes: number;
  /** Oldest first. */
  readonly #events: Set<KeptEvent> = new Set();
  readonly #streams: Map<number, ResumableStream> = new Map();
  #bytes: number = 0;
  #lastStream: number = -1;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  newStream(): ResumableStream {
    const stream = new ResumableStream(++this.#lastStream, this);
    this.#streams.set(stream.id, stream);
    return stream;
  }

  /** Where a `Last-Event-ID` points; undefined if it was never ours, or its stream's answer is no longer kept. */
  find(eventId: string): { readonly stream: ResumableStream; readonly position: number } | undefined {
    const [, id, position] = EVENT_ID.exec(eventId) ?? [];
    const stream = this.#streams.get(Number(id));
    if (!stream || (stream.finished && this.textAfter(stream, 0) === '')) return undefined;
    return { stream, position: Number(position) };
  }

  keep(event: KeptEvent): void {
    this.#events.add(event);
    this.#bytes += event.bytes;
    // Down to three quarters, so that the cost of trimming is spread over many events.
    if (this.#bytes > this.#maxBytes) {
      this.#dropWhile((oldest) => this.#bytes > this.#maxBytes * (oldest === event ? 1 : 0.75));
    }
  }

  textAfter(stream: ResumableStream, position: number): string {
    let text = '';
    for (const event of this.#events)
      if (event.stream === stream && event.position > position) text += [event.text].flat().join('');
    return text;
  }

  forgetOld(now: number): void {
    this.#dropWhile((oldest) => now - oldest.time > KEPT_FOR_MS);
  }

  #dropWhile(condition: (oldest: KeptEvent) => boolean): void {
    const before = this.#events.size;
    for (const event of this.#events) {
      if (!condition(event)) break;
      this.#events.delete(event);
      this.#bytes -= event.bytes;
    }
    if (this.#events.size === before && before > 0) return;
    const kept = new Set([...this.#events].map((event) => event.stream));
    for (const [id, stream] of this.#streams) if (stream.finished && !kept.has(stream)) this.#streams.delete(id);
  }
}
