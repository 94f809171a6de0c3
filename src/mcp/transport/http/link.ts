import { asArray, asObject } from '../../../base/json.ts';
import type { WireLimits } from '../../../base/limits.ts';
import type { Principal } from '../../../base/principal.ts';
import { eraOf } from '../../protocol/eras.ts';
import type { Frame, FrameFault } from '../../protocol/frame.ts';
import type { Message, Notification, Request, Response } from '../../protocol/messages.ts';
import { ErrorCode, isRequest } from '../../protocol/messages.ts';
import { type Call, callFrom, type Link, type Receiver } from '../../protocol/peer.ts';
import { Connection } from '../connection.ts';
import type { Sender } from '../sender.ts';
import { type Carrier, type CarrierHost, failure, faultOf, unreachable } from './carrier.ts';
import { SseCarrier } from './sse-carrier.ts';
import { StreamableCarrier } from './streamable-carrier.ts';
import { ToolHeaders } from './tool-headers.ts';
import { UpstreamClient, type UpstreamClientOptions } from './upstream-client.ts';

export interface HttpLinkOptions extends UpstreamClientOptions {
  /** Absent: Streamable HTTP, falling back to the 2024 transport if `initialize` is turned away. */
  readonly transport?: 'http' | 'sse';
  readonly limits: WireLimits;
  readonly keepIds?: boolean;
  /** A client must hide modern tools whose `x-mcp-header` breaks the rules. One that examines servers wants them. */
  readonly keepInvalidTools?: boolean;
  onFault?(fault: FrameFault): void;
}

const TRY_2024_AFTER: readonly (number | undefined)[] = [400, 404, 405];

/** Each notification or response in flight holds a connection. At this many, their sender is asked to wait. */
const CONGESTED_POSTS: number = 64;

class HttpLink implements Link, CarrierHost {
  readonly name: string;
  readonly limits: WireLimits;
  readonly http: UpstreamClient;
  readonly ended: Promise<string>;
  owner: Principal | undefined;
  readonly #options: HttpLinkOptions;
  readonly #client: Receiver;
  readonly #connection: Connection;
  readonly #tools: ToolHeaders = new ToolHeaders();
  readonly #streamable: StreamableCarrier = new StreamableCarrier(this, this.#tools);
  readonly #posts: Set<Promise<void>> = new Set();
  #sse: SseCarrier | undefined;
  /** `Connection` works synchronously, so these say whose request it is sending, and whose stream it is reading. */
  #sending: Call = callFrom();
  #reading: Receiver | undefined;
  #onEnded: (reason: string) => void = (): void => {};
  #released: Promise<void> | undefined;

  constructor(options: HttpLinkOptions, client: Receiver) {
    const { name, limits, keepIds, onFault } = options;
    this.name = name;
    this.limits = limits;
    this.http = new UpstreamClient(options);
    this.#options = options;
    this.#client = client;
    this.ended = new Promise((resolve) => {
      this.#onEnded = resolve;
    });
    const addressee: Receiver = {
      request: (request, call): Promise<Response> => (this.#reading ?? client).request(request, call),
      notify: (notification): void =>
        ((notification.method === 'notifications/message' && this.#reading) || client).notify(notification),
    };
    const send = (frame: Message | readonly Response[]): void => this.#send(frame);
    this.#connection = new Connection(addressee, { remote: 'server', limits, keepIds, onFault, send });
  }

  get sender(): Sender {
    return this.#connection.sender;
  }

  request(request: Request, call: Call): Promise<Response> {
    this.owner ??= call.principal;
    const answer = this.#start(request, call);
    if (eraOf(request.params) === 'legacy') return answer;
    if (request.method === 'tools/list') return answer.then((response) => this.#learnTools(response));
    if (request.method !== 'tools/call') return answer;
    return answer.then(async (response): Promise<Response> => {
      if (!('error' in response) || response.error.code !== ErrorCode.headerMismatch) return response;
      const changed = await this.#tools.refresh(request, (listing) => this.#start(listing, call));
      return changed ? this.#start(request, call) : response;
    });
  }

  notify(notification: Notification): void {
    this.#connection.notify(notification);
  }

  congestion(): Promise<void> | undefined {
    return this.#posts.size < CONGESTED_POSTS ? undefined : Promise.race(this.#posts);
  }

  clientCongestion(): Promise<void> | undefined {
    return this.#client.congestion?.() ?? this.#connection.addresseesCongestion();
  }

  receive(frame: Frame, back?: Receiver): void {
    this.#reading = back;
    this.#connection.receive(frame);
    this.#reading = undefined;
  }

  report(fault: FrameFault): void {
    this.#options.onFault?.(fault);
  }

  lost(what: string): void {
    if (!this.#released) this.#options.warn?.(`A message was not delivered: server "${this.name}" ${what}`);
  }

  end(cause: string): void {
    if (this.#released) return;
    const reason = `Server "${this.name}" ${cause}`;
    this.#released = (this.#sse ?? this.#streamable).close().then(() => this.http.close());
    this.#connection.end(reason);
    this.#onEnded(reason);
  }

  async close(): Promise<void> {
    this.end('was disconnected');
    await this.#released;
  }

  #start(request: Request, call: Call): Promise<Response> {
    this.#sending = call;
    return this.#connection.request(request, call);
  }

  #carrier(): Carrier {
    if (this.#options.transport === 'sse' && !this.#sse) {
      this.#sse = new SseCarrier(this);
      this.#sse.endpoint.catch((error: unknown) => this.end(unreachable(error)));
    }
    return this.#sse ?? this.#streamable;
  }

  #send(frame: Message | readonly Response[]): void {
    if ('method' in frame && isRequest(frame)) void this.#carry(frame, this.#sending);
    else if (this.#posts.size >= this.limits.maxOpenRequests) this.lost('has not accepted the earlier ones');
    else {
      const sent: Promise<void> = this.#carrier()
        .post(frame)
        .finally(() => this.#posts.delete(sent));
      this.#posts.add(sent);
    }
  }

  async #carry(request: Request, call: Call): Promise<void> {
    let answer: Response | undefined;
    try {
      answer = await this.#carrier().request(request, call);
      if (request.method === 'initialize' && answer && 'error' in answer && (await this.#fallBack())) {
        answer = await this.#carrier().request(request, call);
      }
    } catch (error) {
      answer = failure(this, request.id, unreachable(error));
    }
    // The id of a cancelled request stays out of use until the server itself has answered it.
    if (answer && call.cancellation.reason === undefined) this.#connection.receive({ message: answer });
  }

  /** True if the server turns out to speak the 2024 transport, which is used from then on. */
  async #fallBack(): Promise<boolean> {
    if (this.#options.transport || this.#sse || !TRY_2024_AFTER.includes(this.#streamable.handshakeStatus))
      return false;
    const sse = new SseCarrier(this);
    if (await sse.endpoint.catch(() => undefined)) this.#sse = sse;
    return this.#sse !== undefined;
  }

  #learnTools(response: Response): Response {
    if (!('result' in response)) return response;
    const invalid = this.#tools.learn(response.result);
    for (const problem of invalid.values()) this.report(faultOf(problem));
    if (invalid.size === 0 || this.#options.keepInvalidTools) return response;
    const result = asObject(response.result);
    return { ...response, result: { ...result, tools: asArray(result.tools).filter((tool) => !invalid.has(tool)) } };
  }
}

/**
 * Reaches a server over HTTP; nothing is dialled until the first message. A failed request does not end the link.
 * Throws a `UserError` for a URL or TLS settings that cannot be honoured.
 */
export function openHttpLink(options: HttpLinkOptions, client: Receiver): Link {
  return new HttpLink(options, client);
}
