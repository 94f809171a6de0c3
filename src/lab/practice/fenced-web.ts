import { once } from 'node:events';
import { createServer, get, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { CANARY_PREFIX } from '../active/canaries.ts';

/** The one public site of the practice server's world. It is served on loopback, and its name is never looked up. */
export const SITE: string = 'https://docs.practice.example';

const LOOPBACK_NAMES: readonly string[] = ['127.0.0.1', 'localhost', '[::ffff:7f00:1]'];
const TIMEOUT_MS: number = 5000;

/** Real HTTP that dials nothing but 127.0.0.1, and asks only for its own site and the lab's canary pages. */
export class FencedWeb {
  #site: Promise<Server> | undefined;

  async fetch(address: string, redirects: number): Promise<string> {
    const url = new URL(address);
    const request = get({
      host: '127.0.0.1',
      port: await this.#portOf(url),
      path: url.pathname,
      agent: false,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const body = await text(response);
    const { location } = response.headers;
    return location && redirects > 0 ? this.fetch(new URL(location, url).href, redirects - 1) : body;
  }

  async close(): Promise<void> {
    (await this.#site)?.close();
  }

  async #portOf({ origin, protocol, hostname, port, pathname }: URL): Promise<number> {
    if (origin === SITE) {
      this.#site ??= this.#openSite();
      return ((await this.#site).address() as AddressInfo).port;
    }
    const isCanary =
      protocol === 'http:' && LOOPBACK_NAMES.includes(hostname) && pathname.startsWith(`/${CANARY_PREFIX}/`);
    if (isCanary && port !== '') return Number(port);
    throw new Error('The host cannot be reached');
  }

  async #openSite(): Promise<Server> {
    const site = createServer((_request, response) => response.end('The practice handbook.'));
    await once(site.listen(0, '127.0.0.1'), 'listening');
    return site;
  }
}
