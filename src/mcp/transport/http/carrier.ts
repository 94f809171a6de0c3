import { Cancellation } from '../../../base/cancellation.ts';
import { stringifyJson } from '../../../base/json.ts';
import type { WireLimits } from '../../../base/limits.ts';
import type { Principal } from '../../../base/principal.ts';
import { causeOf, discard, type HttpResponse, succeeded } from '../../../network/http-client.ts';
import type { Frame, FrameFault } from '../../protocol/frame.ts';
import type { ErrorResponse, Message, Request, RequestId, Response } from '../../protocol/messages.ts';
import { ErrorCode, errorOf } from '../../protocol/messages.ts';
import type { Call, Receiver } from '../../protocol/peer.ts';
import type { Sender } from '../sender.ts';
import { EVENTS_TYPE, JSON_TYPE } from './body.ts';
import type { UpstreamClient } from './upstream-client.ts';

/** Moves a link's frames over one of the HTTP transports. Ids, progress and cancellation are not its business. */
export interface Carrier {
  /** Sends a request. Settles with the answer, or with nothing if that will come through `receive`. */
  request(request: Request, call: Call): Promise<Response | undefined>;
  /** Sends what needs no answer. */
  post(frame: Message | readonly Response[]): Promise<void>;
  /** Says goodbye, where the transport has a way to. */
  close(): Promise<void>;
}

/** What a carrier needs of its link. */
export interface CarrierHost {
  readonly name: string;
  readonly sender: Sender;
  readonly limits: WireLimits;
  readonly http: UpstreamClient;
  /** For whom to authorize what belongs to no call: the caller of the link's first request. */
  readonly owner: Principal | undefined;
  /** `back` is that of the call on whose own stream the frame came. */
  receive(frame: Frame, back?: Receiver): void;
  report(fault: FrameFault): void;
  /** A notification or a response of ours did not arrive, because the server did this. */
  lost(what: string): void;
  /** Back-pressure from whoever takes what the server says unprompted. */
  clientCongestion(): Promise<void> | undefined;
  end(cause: string): void;
}

export const POST_HEADERS: Readonly<Record<string, string>> = {
  'content-type': JSON_TYPE,
  accept: `${JSON_TYPE}, ${EVENTS_TYPE}`,
};

/** How long a message that needs no answer may take to be accepted. */
const ACCEPT_MS: number = 30_000;

/** Never rejects: nobody waits for such a message, so its loss can only be reported. */
export async function postOneWay(
  host: CarrierHost,
  frame: Message | readonly Response[],
  headers?: Readonly<Record<string, string>>,
  url?: URL,
): Promise<void> {
  const cancellation = new Cancellation();
  const limit = setTimeout(() => cancellation.cancel('The server took too long'), ACCEPT_MS).unref();
  const outbound = { url, headers: { ...POST_HEADERS, ...headers }, body: stringifyJson(frame), cancellation };
  try {
    const response = await host.http.send({ ...outbound, method: 'POST', principal: host.owner });
    discard(response);
    if (!succeeded(response)) host.lost(`answered HTTP ${response.statusCode}`);
  } catch (error) {
    host.lost(unreachable(error));
  } finally {
    clearTimeout(limit);
  }
}

export function failure(host: CarrierHost, id: RequestId, what: string, response?: HttpResponse): ErrorResponse {
  const data = response && { httpStatus: response.statusCode };
  return errorOf(id, ErrorCode.internal, `Server "${host.name}" ${what}`, data);
}

export function unreachable(error: unknown): string {
  return `could not be reached: ${causeOf(error)}`;
}

/** The body stays out of the message: an error page may echo our credentials. */
export function unanswered({ name }: CarrierHost, { statusCode }: HttpResponse): string {
  const advice = `; check its credentials, or sign in again with: gatehouse login ${name}`;
  return `answered HTTP ${statusCode} without a JSON-RPC response${statusCode === 401 || statusCode === 403 ? advice : ''}`;
}

export function faultOf(fault: string): FrameFault {
  return { fault, code: ErrorCode.invalidRequest, isResponse: false };
}
