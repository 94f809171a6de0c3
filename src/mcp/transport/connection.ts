import { Cancellation } from '../../base/cancellation.ts';
import { asString } from '../../base/json.ts';
import type { WireLimits } from '../../base/limits.ts';
import type { Frame, FrameFault, Member } from '../protocol/frame.ts';
import type { Message, Notification, Request, Response } from '../protocol/messages.ts';
import { ErrorCode, errorOf, isRequest, isRequestId, isResponse } from '../protocol/messages.ts';
import type { Call, Receiver } from '../protocol/peer.ts';
import { IncomingCalls } from './incoming-calls.ts';
import { OutgoingCalls } from './outgoing-calls.ts';
import { ConnectionUsers, type Sender } from './sender.ts';

export interface ConnectionOptions {
  /** Who is at the other end. A client is told of every bad frame; a server's banner lines are only reported. */
  readonly remote: 'client' | 'server';
  readonly limits: WireLimits;
  send(frame: Message | readonly Response[]): void;
  congestion?(): Promise<void> | undefined;
  onFault?(fault: FrameFault): void;
  /** Send requests under their callers' ids where that is safe. For a connection with one caller. */
  readonly keepIds?: boolean;
}

const MAX_NOTIFIED: number = 16;

/**
 * JSON-RPC over any two-way stream of frames. As a `Receiver` it stands for the other end; what that end sends goes
 * to the receiver given to `attach`. Ids, cancellation, progress tokens and batches all end here.
 */
export class Connection implements Receiver {
  readonly #options: ConnectionOptions;
  readonly #outgoing: OutgoingCalls;
  readonly #incoming: IncomingCalls;
  readonly #users: ConnectionUsers = new ConnectionUsers();
  /** Those beside `#local` that were notified lately. A call's own way back can be full while `#local` is not. */
  readonly #notified: Set<Receiver> = new Set();
  #local: Receiver;
  #endedBecause: string | undefined;
  #onIdle: (() => void)[] = [];

  constructor(local: Receiver, options: ConnectionOptions) {
    this.#local = local;
    this.#options = options;
    this.#incoming = new IncomingCalls(options.limits);
    this.#outgoing = new OutgoingCalls((message) => this.#send(message), options.keepIds ?? false);
  }

  /** For a local side that can only be made once this connection exists. */
  attach(local: Receiver): void {
    this.#local = local;
  }

  get sender(): Sender {
    return this.#users.sender;
  }

  request(request: Request, call: Call): Promise<Response> {
    this.#users.note(call.principal);
    if (this.#endedBecause === undefined) return this.#outgoing.start(request, call);
    return Promise.resolve(errorOf(request.id, ErrorCode.internal, this.#endedBecause));
  }

  notify(notification: Notification): void {
    this.#send(notification);
  }

  /** Whether other exchanges are under way beside the frame being sent, so that more frames will follow soon. */
  get isBusy(): boolean {
    return this.#incoming.size > 1 || this.#outgoing.size > 1;
  }

  congestion(): Promise<void> | undefined {
    return this.#options.congestion?.();
  }

  /** Back-pressure on the other end: whether those who take what it sends have fallen behind. */
  addresseesCongestion(): Promise<void> | undefined {
    let congestion = this.#local.congestion?.();
    for (const receiver of this.#notified) congestion ??= receiver.congestion?.();
    return congestion;
  }

  receive(frame: Frame): void {
    if (!('batch' in frame)) {
      void this.#receiveMember(frame)?.then((response) => response && this.#send(response));
      return;
    }
    void Promise.all(frame.batch.map((member) => this.#receiveMember(member))).then((answers) => {
      const responses = answers.filter((response) => response !== undefined);
      if (responses.length > 0) this.#send(responses);
    });
  }

  /** Answers every request of ours with this error, as when a frame was lost and nobody can tell whose it was. */
  failOpenCalls(message: string): void {
    this.#outgoing.failAll(message);
  }

  /** Settles once every request from the other end has been answered. */
  idle(): Promise<void> {
    return this.#incoming.size === 0 ? Promise.resolve() : new Promise((resolve) => this.#onIdle.push(resolve));
  }

  end(reason: string): void {
    this.#endedBecause ??= reason;
    this.#outgoing.failAll(reason);
    this.#incoming.cancelAll(reason);
  }

  #send(frame: Message | readonly Response[]): void {
    if (this.#endedBecause === undefined) this.#options.send(frame);
  }

  #receiveMember(member: Member): Promise<Response | undefined> | undefined {
    if ('fault' in member) return this.#refuse(member);
    const { message } = member;
    if (isRequest(message)) return this.#serve(message);
    if (isResponse(message)) this.#outgoing.answer(message);
    else this.#receiveNotification(message);
    if (this.#outgoing.size === 0 && this.#notified.size > 0) this.#notified.clear();
    return undefined;
  }

  #refuse(fault: FrameFault): Promise<Response> | undefined {
    const { remote, onFault } = this.#options;
    onFault?.(fault);
    if (fault.isResponse && fault.id !== undefined) {
      this.#outgoing.answer(
        errorOf(fault.id, ErrorCode.internal, `The ${remote}'s response was refused: ${fault.fault}`),
      );
      return undefined;
    }
    if (remote === 'server' && fault.id === undefined) return undefined;
    return Promise.resolve(errorOf(fault.id ?? null, fault.code, `Message refused: ${fault.fault}`));
  }

  async #serve(request: Request): Promise<Response | undefined> {
    const fault = this.#incoming.admissionProblem(request);
    if (fault) return this.#refuse({ fault, code: ErrorCode.invalidRequest, id: request.id, isResponse: false });
    const call = { back: this, cancellation: new Cancellation() };
    const response = await this.#incoming.serve(this.#likelyAddressee(), request, call);
    // Deferred, so that this last answer is written before anyone takes the connection for finished.
    if (this.#incoming.size === 0) for (const resolve of this.#onIdle.splice(0)) setImmediate(resolve);
    return response;
  }

  #likelyAddressee(): Receiver {
    return (this.#options.remote === 'server' && this.#outgoing.soleCaller()) || this.#local;
  }

  #receiveNotification(notification: Notification): void {
    const { method, params } = notification;
    if (method === 'notifications/cancelled') {
      if (!isRequestId(params?.requestId)) return;
      const wasTheirs = this.#incoming.cancel(params.requestId, asString(params.reason) ?? '');
      if (!wasTheirs) this.#outgoing.endSubscription(params.requestId);
      return;
    }
    const named = this.#outgoing.deliver(notification);
    const addressee = named ?? (method === 'notifications/message' ? this.#likelyAddressee() : this.#local);
    if (!named) addressee.notify(notification);
    if (addressee === this.#local) return;
    this.#notified.add(addressee);
    const [oldest = addressee] = this.#notified;
    if (this.#notified.size > MAX_NOTIFIED) this.#notified.delete(oldest);
  }
}
