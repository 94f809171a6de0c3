import { asString } from '../../protocol/json.ts';
import { type Notification, notificationOf, type Request, type Response } from '../../protocol/messages.ts';
import { type Call, callFrom, type Receiver } from '../../protocol/peer.ts';

const MAX_SUBSCRIPTIONS: number = 10_000;

/** What a legacy client has set up with its server, so that a fresh connection can be brought to the same point. */
export class SessionMemory {
  #initialize: Request | undefined;
  #isInitialized: boolean = false;
  readonly #settings: Map<string, Request> = new Map();

  get hasHandshake(): boolean {
    return this.#initialize !== undefined;
  }

  noteAnswered(request: Request, response: Response): void {
    if ('error' in response) return;
    const { method, params } = request;
    if (method === 'initialize') this.#initialize = request;
    else if (method === 'logging/setLevel') this.#settings.set(method, request);
    else if (method === 'resources/unsubscribe') this.#settings.delete(`uri ${asString(params?.uri)}`);
    else if (method === 'resources/subscribe' && this.#settings.size < MAX_SUBSCRIPTIONS) {
      this.#settings.set(`uri ${asString(params?.uri)}`, request);
    }
  }

  noteSent({ method }: Notification): void {
    if (method === 'notifications/initialized') this.#isInitialized = true;
  }

  /** Repeats the set-up. Returns the error that the handshake met, if it met one. */
  async replay(server: Receiver, call: Call): Promise<Response | undefined> {
    if (!this.#initialize) return undefined;
    const again = (request: Request): Promise<Response> =>
      server.request(
        { ...request, id: `gatehouse-${crypto.randomUUID()}` },
        { ...callFrom(call.back), principal: call.principal },
      );
    const response = await again(this.#initialize);
    if ('error' in response) return response;
    if (this.#isInitialized) server.notify(notificationOf('notifications/initialized'));
    await Promise.all([...this.#settings.values()].map(again));
    return undefined;
  }
}
