import { envelopeOf, eraOf } from '../../protocol/eras.ts';
import { asObject, type JsonObject } from '../../protocol/json.ts';
import { allPages } from '../../protocol/lists.ts';
import { type Notification, notificationOf, type Request, type Response, requestOf } from '../../protocol/messages.ts';
import type { Call, Peer } from '../../protocol/peer.ts';
import { prefixOf } from './names.ts';

/** One server within a merged conversation. */
export class Member {
  readonly name: string;
  readonly prefix: string;
  readonly peer: Peer;
  /** Its answer to the handshake, once it has given one. */
  greeting: JsonObject | undefined;
  /** Why it is out of the conversation at present. */
  failure: string | undefined;
  /** It has missed a deadline and has not answered since, so nobody waits long for it. */
  isLate: boolean = false;
  #greeted: Promise<Response> | undefined;
  #isInitialized: boolean = false;

  constructor(name: string, peer: Peer) {
    this.name = name;
    this.prefix = prefixOf(name);
    this.peer = peer;
  }

  offers(capability: string): boolean {
    return asObject(this.greeting?.capabilities)[capability] !== undefined;
  }

  /** Makes the handshake if it has not been made: the client's own `initialize`, or discovery in the modern era. */
  greet(initialize: Request | undefined, cause: Request, call: Call): Promise<Response> {
    const isModern = eraOf(cause.params) === 'modern';
    const opening =
      isModern || !initialize ? requestOf(cause.id, 'server/discover', envelopeOf(cause.params)) : initialize;
    this.#greeted ??= this.peer.request(opening, call).then((response) => {
      this.failure = 'error' in response ? response.error.message : undefined;
      if ('error' in response) this.#greeted = undefined;
      else this.greeting = asObject(response.result);
      if (this.greeting && this.#isInitialized) this.peer.notify(notificationOf('notifications/initialized'));
      return response;
    });
    return this.#greeted;
  }

  notify(notification: Notification): void {
    if (notification.method === 'notifications/initialized') this.#isInitialized = true;
    if (this.greeting) this.peer.notify(notification);
  }

  async pagesOf(method: string, cause: Request, call: Call): Promise<JsonObject[]> {
    const { pages } = await allPages((cursor) =>
      this.peer.request(requestOf(cause.id, method, { ...envelopeOf(cause.params), cursor }), call),
    );
    return pages;
  }
}
