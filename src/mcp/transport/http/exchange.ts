import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import type { Readable } from 'node:stream';
import { asString, type Json, stringifyJson } from '../../../base/json.ts';
import type { Principal } from '../../../base/principal.ts';
import { byteLengthOf, LARGE } from '../../../base/threads/pace.ts';
import { ErrorCode, errorOf, type RequestId } from '../../protocol/messages.ts';
import { congestionOf } from '../congestion.ts';
import { type Line, verbatimOf } from '../verbatim.ts';
import { EVENTS_TYPE, JSON_TYPE } from './body.ts';
import type { HttpFault } from './endpoint.ts';
import type { HttpLimits } from './settings.ts';

export interface ExchangeOptions {
  readonly http: HttpLimits;
  onFault?(fault: HttpFault): void;
}

export interface Refusal {
  readonly id?: RequestId;
  readonly code?: number;
  readonly data?: Json;
  readonly headers?: Readonly<Record<string, string>>;
  readonly denied?: Principal;
  readonly address?: string;
}

/** Tells another replica that we have not acted on the request that it passed on, and will not. */
export const MISDIRECTED: number = 421;

const STREAM_HEADERS: Readonly<Record<string, string>> = {
  'content-type': EVENTS_TYPE,
  'cache-control': 'no-store, no-transform',
  'x-accel-buffering': 'no',
};

/** Some of an event stream, as text or as pieces of bytes. */
export type Events = string | Line;

export function bytesIn(events: Events): number {
  return typeof events === 'string' ? Buffer.byteLength(events) : byteLengthOf(events);
}

/** A long line is passed on as bytes, since decoding it only to encode it again would hold up other callers. */
export function eventOf(message: object, id?: string): Events {
  const fields = `event: message\n${id === undefined ? '' : `id: ${id}\n`}data: `;
  const line = verbatimOf(message);
  if (!line || byteLengthOf(line) < LARGE) return `${fields}${stringifyJson(message)}\n\n`;
  return [Buffer.from(fields), ...line, Buffer.from('\n')];
}

/** One HTTP request to us and its response, which is either one JSON body or a stream of events. */
export class Exchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly path: string;
  /** Known once the caller has been authenticated. */
  principal: Principal | undefined;
  /** Set when the caller was disconnected while this request was still on its way to a conversation. */
  withdrawn: boolean = false;
  /** Another replica passed it on, so it goes no further. */
  readonly isRelayed: boolean;
  readonly #options: ExchangeOptions;
  #quietSince: number | undefined;
  #watchingReader: boolean = false;

  constructor(
    request: IncomingMessage,
    response: ServerResponse,
    options: ExchangeOptions,
    isRelayed: boolean = false,
  ) {
    const { url = '/' } = request;
    const query = url.indexOf('?');
    this.request = request;
    this.response = response;
    this.path = query === -1 ? url : url.slice(0, query);
    this.isRelayed = isRelayed;
    this.#options = options;
  }

  get open(): boolean {
    return !this.response.writableEnded && !this.response.destroyed;
  }

  get streaming(): boolean {
    return this.response.headersSent;
  }

  get acceptsEvents(): boolean {
    const { accept = '*/*' } = this.request.headers;
    return accept.includes(EVENTS_TYPE) || accept.includes('*/*');
  }

  header(name: string): string | undefined {
    return asString(this.request.headers[name]);
  }

  query(name: string): string | undefined {
    const query = this.request.url?.slice(this.path.length);
    return query ? (new URLSearchParams(query).get(name) ?? undefined) : undefined;
  }

  /** Runs when the response is over, however it ended; at once if it already is. */
  onClose(listener: () => void): void {
    if (this.response.destroyed) listener();
    else this.response.on('close', listener);
  }

  json(status: number, body: object): void {
    if (!this.open) return;
    const text = verbatimOf(body) ?? stringifyJson(body);
    this.response.writeHead(status, ['content-type', JSON_TYPE, 'content-length', String(bytesIn(text))]);
    const pieces = [text].flat();
    const last = pieces.pop();
    for (const piece of pieces) this.response.write(piece);
    this.response.end(last);
    this.#watchReader();
  }

  empty(status: number): void {
    if (this.open) this.response.writeHead(status, status === 204 ? {} : { 'content-length': 0 }).end();
  }

  report(status: number, reason: string, { denied, address }: Refusal = {}): void {
    this.#options.onFault?.({ reason, status, denied, address, principal: this.principal, path: this.path });
  }

  /** Answers with a JSON-RPC error, so that a client can show the reason, and reports it. */
  refuse(status: number, reason: string, refusal: Refusal = {}): undefined {
    const { id = null, code = ErrorCode.invalidRequest, data, headers = {} } = refusal;
    this.report(status, reason, refusal);
    if (this.streaming) return void this.response.destroy();
    for (const [name, value] of Object.entries(headers)) this.response.setHeader(name, value);
    this.json(status, errorOf(id, code, `Message refused: ${reason}`, data));
  }

  /** Writes to the event stream, which the first write begins. */
  write(events: Events): void {
    if (!this.open) return;
    const { maxUnreadBytes } = this.#options.http;
    if (this.response.writableLength > maxUnreadBytes) {
      this.#dropReader(`left more than the limit of ${maxUnreadBytes} bytes unread (http.maxUnreadBytes)`);
      return;
    }
    if (!this.streaming) this.response.writeHead(200, STREAM_HEADERS);
    for (const piece of [events].flat()) this.response.write(piece);
    this.#quietSince = undefined;
    this.#watchReader();
  }

  /** Answers with another replica's response, at the pace of our own reader. */
  passOn(status: number, headers: IncomingHttpHeaders, body: Readable): void {
    const { response } = this;
    const abort = (): void => void response.destroy();
    if (this.open) body.on('error', abort).pipe(response.on('error', abort).writeHead(status, headers));
    body.on('data', () => this.#watchReader());
  }

  end(): void {
    if (this.open) this.response.end();
  }

  /** Whether a comment is due, to keep proxies and clients from giving up. Timed from the first ask, not per call. */
  isQuiet(now: number): boolean {
    this.#quietSince ??= now;
    return now - this.#quietSince >= this.#options.http.keepAliveSeconds * 1000 && this.acceptsEvents;
  }

  keepAlive(): void {
    this.write(': keep-alive\n\n');
  }

  congestion(): Promise<void> | undefined {
    return congestionOf(this.response);
  }

  /** A socket's timer restarts whenever its pending write makes progress, so only a stalled reader trips it. */
  #watchReader(): void {
    const { response } = this;
    if (this.#watchingReader || response.writableLength < response.writableHighWaterMark) return;
    this.#watchingReader = true;
    const { slowClientSeconds } = this.#options.http;
    response.setTimeout(slowClientSeconds * 1000, () => {
      if (response.writableLength === 0) return;
      this.#dropReader(`read nothing for the limit of ${slowClientSeconds} s (http.slowClientSeconds)`);
    });
  }

  #dropReader(reason: string): void {
    this.report(408, `the client ${reason}`);
    this.response.destroy();
  }
}
