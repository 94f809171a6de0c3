import { parseUrl } from '../../base/parse-url.ts';
import type { TransportName } from '../report/model.ts';
import type { UrlTarget } from '../target.ts';
import { deliveryOf, HttpClient, type HttpRequest } from './http-client.ts';
import type { Delivery, Wire, WireEvents } from './wire.ts';

/** The 2024 transport: one GET stream, whose first event says where to POST. */
export class SseWire implements Wire {
  readonly transport: TransportName = 'sse';
  readonly #client: HttpClient;
  readonly #events: WireEvents;
  readonly #endpoint: Promise<URL | undefined>;

  constructor(target: UrlTarget, events: WireEvents) {
    this.#client = new HttpClient(target);
    this.#events = events;
    this.#endpoint = new Promise((resolve) => {
      const onEvent: HttpRequest['onEvent'] = ({ event, data }) => {
        if (event === 'endpoint') resolve(this.#ownEndpoint(data));
        else if (data.trim()) events.onFrame(data);
      };
      void this.#client.exchange({ method: 'GET', headers: { accept: 'text/event-stream' }, onEvent }).then((reply) => {
        events.onEnd(reply.isStream && !reply.failure ? 'ended its event stream' : deliveryOf(reply).ending);
        resolve(undefined);
      });
    });
  }

  async send(body: string): Promise<Delivery | undefined> {
    const url = await this.#endpoint;
    if (!url) return undefined;
    const reply = await this.#client.exchange({
      method: 'POST',
      url,
      body,
      headers: { 'content-type': 'application/json' },
    });
    if (reply.status < 300 && !reply.failure) return undefined;
    if (reply.body) this.#events.onAside('http', reply.body);
    return deliveryOf(reply);
  }

  stopReading(): () => void {
    return this.#client.stopReading();
  }

  async close(): Promise<void> {
    this.#client.close();
  }

  abandon(): Promise<void> {
    return this.close();
  }

  /** The server picks this address, and our requests carry credentials. */
  #ownEndpoint(address: string): URL | undefined {
    const { href, origin } = this.#client.url;
    const url = parseUrl(address, href);
    if (url?.origin === origin) return url;
    this.#events.onEnd('named an endpoint on another origin, which was not contacted');
    return undefined;
  }
}
