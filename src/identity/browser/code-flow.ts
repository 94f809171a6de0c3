import * as oauth from 'oauth4webapi';
import type { ProxyEnvironment } from '../../network/proxy.ts';
import { endpointOf, issuerMetadata } from '../callers/issuer-metadata.ts';
import type { Issuer } from '../callers/issuers.ts';
import type { BrowserSettings } from '../callers/settings.ts';
import { askForCode } from '../sign-in/authorization-request.ts';
import { codeIn } from '../sign-in/authorization-response.ts';
import { guardedFetch } from '../sign-in/guarded-fetch.ts';
import { extraParameters } from '../sign-in/settings.ts';
import { redeem } from '../sign-in/token-endpoint.ts';

/** What the browser keeps while the person is at the issuer. */
export type Attempt = { readonly state: string; readonly verifier: string };

/** The authorization code flow with PKCE, at one issuer, for an access token to the gateway itself. */
export class CodeFlow {
  readonly issuer: Issuer;
  /** Below the public URL. Each issuer has its own, so that one cannot be sent another's code (RFC 9700, 4.4.2). */
  readonly callback: string;
  readonly #client: BrowserSettings;
  readonly #scopes: readonly string[];
  readonly #common: Readonly<Record<string, string>>;
  readonly #env: ProxyEnvironment;
  readonly #metadata: () => Promise<oauth.AuthorizationServer>;

  constructor(settings: Issuer, client: BrowserSettings, publicUrl: string, env: ProxyEnvironment) {
    const { name, issuer, audience, resource = audience, scopes = [] } = settings;
    this.issuer = settings;
    this.callback = name === undefined ? 'auth/callback' : `auth/callback/${name}`;
    this.#client = client;
    this.#scopes = client.scopes ?? ['openid', ...scopes];
    this.#common = { ...extraParameters(resource, client), redirect_uri: publicUrl + this.callback };
    this.#env = env;
    this.#metadata = issuerMetadata(issuer, env);
  }

  async begin(): Promise<{ readonly page: URL; readonly attempt: Attempt }> {
    const state = oauth.generateRandomState();
    const page = new URL(endpointOf(await this.#metadata(), 'authorization_endpoint'));
    const query = { ...this.#common, client_id: this.#client.clientId, scope: this.#scopes.join(' '), state };
    return { page, attempt: { state, verifier: await askForCode(page, query) } };
  }

  /** The access token for what the issuer sent back. */
  async finish(arrived: URLSearchParams, { state, verifier }: Attempt): Promise<string> {
    const server = await this.#metadata();
    const client = { id: this.#client.clientId, secret: this.#client.clientSecret };
    const parameters = { ...this.#common, code: codeIn(arrived, server, client.id, state), code_verifier: verifier };
    const fetch = guardedFetch([endpointOf(server, 'token_endpoint')], this.#env);
    return (await redeem({ server, client, grant: 'authorization_code', parameters }, fetch, Date.now())).accessToken;
  }
}
