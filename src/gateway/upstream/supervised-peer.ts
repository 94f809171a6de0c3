import { setTimeout as delay } from 'node:timers/promises';
import { type Awaitable, andThen } from '../../policy/stage.ts';
import { ErrorCode, errorOf, type Notification, type Request, type Response } from '../../protocol/messages.ts';
import type { Call, Link, Peer, Receiver } from '../../protocol/peer.ts';
import { messageOf } from '../../protocol/user-error.ts';
import { orNothingAfter } from '../deadline.ts';
import { InOrder } from '../in-order.ts';
import type { Holder, LinkPool } from './link-pool.ts';
import { SessionMemory } from './session-memory.ts';

/** The wait before a restart, by how many connections in a row have ended without doing any work. */
const BACK_OFF_MS: readonly number[] = [0, 0, 100, 250, 500, 1000, 2000, 5000, 10_000];

/** A request sits out a wait this short; a longer one is reported at once. */
const MAX_WAIT_MS: number = 1000;
const HANDSHAKE_MS: number = 60_000;

interface Lease {
  readonly link: Link;
  /** Open requests; a subscription is counted apart, since it would hold a replaced connection for ever. */
  calls: number;
  subscriptions: number;
}

/** A server that is started on demand, restarted with back-off, and let go when idle, unnoticed by its client. */
export class SupervisedPeer implements Peer, Holder {
  lastUsed: number = performance.now();
  readonly #pool: LinkPool;
  readonly #client: Receiver;
  readonly #memory: SessionMemory = new SessionMemory();
  readonly #order: InOrder = new InOrder();
  readonly #leases: Set<Lease> = new Set();
  #current: Lease | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #failures: number = 0;
  #retryAt: number = 0;
  #isClosed: boolean = false;

  constructor(pool: LinkPool, client: Receiver) {
    this.#pool = pool;
    this.#client = client;
  }

  get isBusy(): boolean {
    const lease = this.#current;
    return this.#order.backlog !== undefined || (lease !== undefined && lease.calls + lease.subscriptions > 0);
  }

  /** Connects without waiting for a request, so that the server is heard from the start. */
  connectNow(): void {
    if (!this.#current) this.#connect();
  }

  async request(request: Request, call: Call): Promise<Response> {
    const started = this.#order.run(() =>
      andThen(this.#current ?? this.#reconnect(request, call), (lease) => ({
        answer:
          typeof lease === 'string' ? errorOf(request.id, ErrorCode.internal, lease) : this.#send(lease, request, call),
      })),
    );
    return (started instanceof Promise ? await started : started).answer;
  }

  notify(notification: Notification): void {
    void this.#order.run(() => {
      this.#memory.noteSent(notification);
      this.#current?.link.notify(notification);
    });
  }

  congestion(): Promise<void> | undefined {
    return this.#current?.link.congestion?.();
  }

  release(): void {
    const lease = this.#current;
    this.#current = undefined;
    this.#pool.leave(this);
    clearTimeout(this.#idleTimer);
    if (lease?.calls === 0) this.#end(lease);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.release();
    await Promise.all([...this.#leases].map(({ link }) => link.close()));
  }

  #end(lease: Lease): void {
    void lease.link.close().then(() => this.#leases.delete(lease));
  }

  async #send(lease: Lease, request: Request, call: Call): Promise<Response> {
    const counter = request.method === 'subscriptions/listen' ? 'subscriptions' : 'calls';
    lease[counter]++;
    const response = await lease.link.request(request, call);
    lease[counter]--;
    this.lastUsed = performance.now();
    this.#memory.noteAnswered(request, response);
    if ('result' in response) this.#pool.lastFailure = undefined;
    if ('result' in response && request.method !== 'initialize') this.#failures = 0;
    if (lease !== this.#current && lease.calls === 0) this.#end(lease);
    return response;
  }

  /** A connection that is ready for `request`, or why there is none. */
  #reconnect(request: Request, call: Call): Awaitable<Lease | string> {
    const wait = this.#retryAt - performance.now();
    if (wait > MAX_WAIT_MS)
      return `${this.#pool.lastFailure ?? 'The server is down'}; the next attempt is in ${Math.ceil(wait / 1000)} s`;
    return andThen(wait > 0 ? delay(wait) : undefined, () => {
      const lease = this.#connect();
      const needsHandshake = this.#memory.hasHandshake && request.method !== 'initialize';
      return typeof lease !== 'string' && needsHandshake ? this.#resume(lease, call) : lease;
    });
  }

  async #resume(lease: Lease, call: Call): Promise<Lease | string> {
    lease.calls++;
    const replayed = await orNothingAfter(
      HANDSHAKE_MS,
      this.#memory.replay(lease.link, call).then((failure) => ({ failure })),
    );
    lease.calls--;
    if (replayed && !replayed.failure) return lease;
    this.release();
    const { failure } = replayed ?? {};
    return failure && 'error' in failure
      ? failure.error.message
      : `Server "${this.#pool.settings.name}" did not answer the handshake`;
  }

  #connect(): Lease | string {
    const { name, open, maxConnections } = this.#pool.settings;
    if (this.#isClosed) return `The conversation with server "${name}" has ended`;
    if (!this.#pool.admit(this))
      return `Server "${name}" is at its limit of ${maxConnections} busy connections (maxConnections)`;
    try {
      const lease: Lease = { link: open(this.#client), calls: 0, subscriptions: 0 };
      this.#current = lease;
      this.#leases.add(lease);
      void lease.link.ended.then((reason) => this.#onEnded(lease, reason));
      this.#watchIdleness();
      return lease;
    } catch (error) {
      this.#pool.leave(this);
      return `Server "${name}" could not start: ${messageOf(error)}`;
    }
  }

  #onEnded(lease: Lease, reason: string): void {
    if (lease !== this.#current) return;
    this.release();
    this.#failures = Math.min(this.#failures + 1, BACK_OFF_MS.length - 1);
    this.#retryAt = performance.now() + (BACK_OFF_MS[this.#failures] ?? 0);
    this.#pool.lastFailure = reason;
    this.#pool.settings.onEnded(reason);
  }

  #watchIdleness(): void {
    const { idleMs } = this.#pool.settings;
    if (idleMs === undefined) return;
    this.#idleTimer = setTimeout(() => {
      if (this.isBusy || performance.now() - this.lastUsed < idleMs) this.#watchIdleness();
      else this.release();
    }, idleMs / 4).unref();
  }
}
