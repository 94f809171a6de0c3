import type { X509Certificate } from 'node:crypto';
import { unescape as percentDecoded } from 'node:querystring';
import { Readable } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import type { Awaitable } from '../../../base/awaitable.ts';
import { userError } from '../../../base/errors.ts';
import { parseUrl } from '../../../base/parse-url.ts';
import type { Principal } from '../../../base/principal.ts';
import { CookieJar } from '../../../network/cookies.ts';
import { discard, HttpClient, type HttpRequest, type HttpResponse, lowerCased } from '../../../network/http-client.ts';
import type { ProxyEnvironment } from '../../../network/proxy.ts';
import { negotiatedGroup } from '../tls/key-exchange.ts';
import { clientTlsOptions, type UpstreamTlsSettings } from '../tls/settings.ts';

export interface Challenge {
  readonly status: number;
  /** `WWW-Authenticate`. */
  readonly header?: string;
  /** The `Authorization` header that was refused. */
  readonly refused?: string;
}

export interface Authorizing {
  /** Exactly what will be sent; empty for GET and DELETE. */
  readonly body: string | Buffer;
  readonly principal?: Principal;
  /** Set on the one retry after a 401 or 403. */
  readonly challenge?: Challenge;
}

export interface UpstreamClientOptions {
  /** For error messages, which never show the URL: it may hold a key. */
  readonly name: string;
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly tls?: UpstreamTlsSettings;
  /** Where the proxy is named. */
  readonly env?: ProxyEnvironment;
  /** Sees the server's certificate on every connection, before anything is sent on it. May throw to refuse. */
  onPeerCertificate?(certificate: X509Certificate): void;
  /** The key-exchange group of each handshake. */
  onHandshake?(group: string): void;
  /** More headers, asked anew for each attempt. A rejection fails the call with its message. */
  authorize?(request: Authorizing): Awaitable<Record<string, string>>;
  /** If given, a 401 to the one retry fails the call with these words, whatever the server's own. */
  readonly whenRefused?: string;
  warn?(message: string): void;
}

export interface Outbound extends HttpRequest {
  readonly principal?: Principal;
}

const MAX_REDIRECTS: number = 3;

function clientFor(url: URL, options: UpstreamClientOptions): HttpClient {
  const { name, tls = {}, env, warn, onPeerCertificate, onHandshake } = options;
  function vet(socket: TLSSocket): void {
    const certificate = socket.getPeerX509Certificate();
    if (!certificate) throw new Error('the server showed no certificate');
    onPeerCertificate?.(certificate);
    onHandshake?.(negotiatedGroup(socket));
  }
  if (url.protocol === 'https:') return new HttpClient(url, { env, tls: clientTlsOptions(tls, warn), vet });
  if (tls.postQuantum === 'require' || tls.ca !== undefined || tls.cert !== undefined) {
    throw userError('config', `Server "${name}" has tls settings, so its url must start with https://.`);
  }
  return new HttpClient(url, { env });
}

function credentialsIn({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  return { authorization: `Basic ${Buffer.from(percentDecoded(`${username}:${password}`)).toString('base64')}` };
}

/** HTTP requests to one server's origin and nowhere else, with its credentials. One serves one caller's link. */
export class UpstreamClient {
  readonly #url: URL;
  readonly #http: HttpClient;
  readonly #cookies: CookieJar = new CookieJar();
  readonly #headers: Readonly<Record<string, string>>;
  readonly #authorize: UpstreamClientOptions['authorize'];
  readonly #whenRefused: string | undefined;

  constructor(options: UpstreamClientOptions) {
    const url = URL.canParse(options.url) ? new URL(options.url) : undefined;
    if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
      throw userError(
        'config',
        `The url of server "${options.name}" must be a URL that starts with http:// or https://.`,
      );
    }
    this.#url = url;
    this.#http = clientFor(url, options);
    this.#headers = { ...credentialsIn(url), ...lowerCased(options.headers) };
    this.#authorize = options.authorize;
    this.#whenRefused = options.whenRefused;
  }

  /** A URL that the server supplied. Throws unless it is the server's own: our credentials would go there. */
  resolve(reference: string, base: URL = this.#url): URL {
    const url = parseUrl(reference, base.href);
    if (url?.origin === this.#url.origin && url.protocol === this.#url.protocol) return url;
    throw new Error('it pointed to another origin, which is not followed');
  }

  /** Settles when the response's headers have come. */
  async send(outbound: Outbound): Promise<HttpResponse> {
    const { body = '', principal } = outbound;
    let { url = this.#url } = outbound;
    let challenge: Challenge | undefined;
    let challenged = false;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; ) {
      const credentials = this.#authorize && lowerCased(await this.#authorize({ body, principal, challenge }));
      const response = await this.#attempt(outbound, url, credentials);
      const { statusCode: status, headers } = response;
      challenge = undefined;
      if ((status === 401 || status === 403) && credentials && !challenged) {
        discard(response);
        challenge = { status, header: headers['www-authenticate'], refused: credentials.authorization };
        challenged = true;
      } else if (status === 401 && this.#whenRefused) {
        discard(response);
        throw new Error(this.#whenRefused);
      } else if (status === 401 && credentials?.authorization) {
        // The server's own error would hide that our token is at fault, and how to get another.
        discard(response);
        return { ...response, body: Readable.from([]) };
      } else if (status > 300 && status <= 308 && headers.location !== undefined) {
        discard(response);
        url = this.resolve(headers.location, url);
        // The other redirects would have a POST repeated as a GET, or after it has run.
        if (status < 307 && outbound.method !== 'GET') return response;
        redirects++;
      } else return response;
    }
    throw new Error(`it redirected more than ${MAX_REDIRECTS} times`);
  }

  close(): void {
    this.#http.close();
  }

  async #attempt(outbound: Outbound, url: URL, credentials?: Record<string, string>): Promise<HttpResponse> {
    const headers = { ...this.#headers, ...credentials, ...outbound.headers };
    const cookies = this.#cookies.pairsFor(url);
    if (cookies.length > 0) headers.cookie = [headers.cookie ?? [], cookies].flat().join('; ');
    const response = await this.#http.request({ ...outbound, url, headers });
    if (response.setCookies.length > 0) await this.#cookies.keep(response.setCookies, url);
    return response;
  }
}
