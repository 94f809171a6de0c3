import type * as oauth from 'oauth4webapi';
import { userError } from '../../base/errors.ts';
import type { ProxyEnvironment } from '../../network/proxy.ts';
import { askForCode } from './authorization-request.ts';
import { codeIn } from './authorization-response.ts';
import type { Credential, OAuthClient } from './credentials.ts';
import { type Authority, discoverAuthority } from './discovery.ts';
import { type Fetch, guardedFetch, vetUrl } from './guarded-fetch.ts';
import { signInFailure } from './provider-answer.ts';
import { register } from './registration.ts';
import { extraParameters, trustedUrlsOf, type Upstream } from './settings.ts';
import { redeem } from './token-endpoint.ts';

/** What is kept while a person is on the provider's pages. */
export interface PendingGrant {
  readonly authority: Authority;
  readonly client: OAuthClient;
  readonly redirectUri: string;
  readonly state: string;
  readonly verifier: string;
}

export interface GrantStart extends Pick<PendingGrant, 'redirectUri' | 'state'> {
  /** The sign-in that this one replaces. */
  readonly earlier?: Credential;
  readonly env?: ProxyEnvironment;
}

const ASSUME_PKCE_ADVICE: string = `. If its documentation says that it does PKCE, as Entra's and Cognito's do, sign in with --assume-pkce, or set signIn.assumePkce`;

/** A server says where its metadata is, and which scopes it wants, when it refuses a request. */
async function challengeFrom(url: string, fetch: Fetch): Promise<string | undefined> {
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const response = await fetch(url, { method: 'POST', headers, body: '{"jsonrpc":"2.0","id":0,"method":"ping"}' });
  return response.headers.get('www-authenticate') ?? (response.status === 401 ? '' : undefined);
}

/** The provider's sign-in page. It is checked like our own requests, since the browser could reach a private network too. */
async function pageOf(server: oauth.AuthorizationServer, upstream: Upstream): Promise<URL> {
  const { issuer, authorization_endpoint: endpoint, code_challenge_methods_supported: methods } = server;
  if (!endpoint) throw userError('sign-in', `${issuer} has no sign-in page; set signIn.grant to one that it offers`);
  if (!(methods?.length ? methods.includes('S256') : upstream.signIn?.assumePkce)) {
    throw userError(
      'sign-in',
      `${issuer} does not advertise PKCE with S256, without which a stolen code could be redeemed${methods?.length ? '' : ASSUME_PKCE_ADVICE}`,
    );
  }
  const page = new URL(endpoint);
  await vetUrl(page, trustedUrlsOf(upstream));
  return page;
}

/** What the server names now; after it has asked for more, that too and all that the last sign-in had. */
function scopesToAsk({ server, scopes }: Authority, earlier: Credential | undefined): string[] {
  const stepUp =
    earlier?.wantedScopes && earlier.server.issuer === server.issuer
      ? [...earlier.scopes, ...earlier.wantedScopes]
      : [];
  const named = [...scopes, ...stepUp];
  // Alone, it would take the place of the scopes that a provider grants when none is named.
  const offline = named.length > 0 && server.scopes_supported?.includes('offline_access') ? ['offline_access'] : [];
  return [...new Set([...named, ...offline])];
}

/** For a person, so it quotes the provider. */
function explained<Result>({ signIn }: Upstream, step: Promise<Result>): Promise<Result> {
  return step.catch((error: unknown): never => {
    const options = { sentResource: signIn?.resource !== false, quoteWithout: [signIn?.clientSecret] };
    throw signInFailure('sign-in', error, options);
  });
}

/** Finds the provider, registers if need be, and gives the page to visit, with PKCE and a resource indicator. */
export async function beginGrant(
  upstream: Upstream,
  { redirectUri, state, earlier, env }: GrantStart,
): Promise<{ readonly page: URL; readonly pending: PendingGrant }> {
  const { clientId, scopes: chosen } = upstream.signIn ?? {};
  const fetch = guardedFetch(trustedUrlsOf(upstream), env);
  const found = await discoverAuthority(upstream, fetch, await challengeFrom(upstream.url, fetch));
  const scopes = scopesToAsk(found, chosen ? undefined : earlier);
  const authority = { ...found, scopes };
  const page = await pageOf(found.server, upstream);
  const client = clientId ? { id: clientId } : await explained(upstream, register(authority, redirectUri, fetch));
  const verifier = await askForCode(page, {
    client_id: client.id,
    redirect_uri: redirectUri,
    state,
    scope: scopes.join(' '),
    // OpenID Connect grants offline access only on a consent screen.
    prompt: scopes.includes('offline_access') ? 'consent' : '',
    ...extraParameters(found.resource, upstream.signIn),
  });
  return { page, pending: { authority, client, redirectUri, state, verifier } };
}

/** Redeems what the browser brought back. */
export function finishGrant(
  upstream: Upstream,
  { authority, client, redirectUri, state, verifier }: PendingGrant,
  arrived: URLSearchParams,
  env?: ProxyEnvironment,
): Promise<Credential> {
  const { params, resource, clientSecret } = upstream.signIn ?? {};
  const { server } = authority;
  const trusted = trustedUrlsOf(upstream);
  const finish = async (): Promise<Credential> => {
    const parameters = {
      ...extraParameters(authority.resource, upstream.signIn),
      ...{ code: codeIn(arrived, server, client.id, state), redirect_uri: redirectUri, code_verifier: verifier },
    };
    const request = { server, client: { secret: clientSecret, ...client }, grant: 'authorization_code', parameters };
    const tokens = await redeem(request, guardedFetch(trusted, env), Date.now());
    const trustedOrigins = trusted.map((url) => new URL(url).origin);
    return { ...authority, ...tokens, client, trustedOrigins, departures: { params, resource } };
  };
  return explained(upstream, finish());
}
