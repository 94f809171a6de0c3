/** How the gateway gets its own token for one upstream. */
export interface SignInSettings {
  /** By default `authorization_code`, which `gatehouse login` carries out. */
  readonly grant?: 'authorization_code' | 'client_credentials' | 'token_exchange';
  /** The authorization server. Named by the upstream when absent. */
  readonly issuer?: string;
  /** Registered dynamically when absent. May be the URL of a client ID metadata document. */
  readonly clientId?: string;
  readonly clientSecret?: string;
  readonly scopes?: readonly string[];
  /** Origins besides the server's and the issuer's that may be private or plain http. */
  readonly trustedOrigins?: readonly string[];
}

export interface Upstream {
  /** What `gatehouse login` is given to sign in to it. */
  readonly name: string;
  readonly url: string;
  readonly signIn?: SignInSettings;
}

/** The RFC 8707 name of a server: its URL without credentials, query or fragment, any of which may be secret. */
export function resourceOf(url: string): string {
  const { origin, pathname } = new URL(url);
  return pathname === '/' ? origin : origin + pathname;
}

/** The URLs that the operator wrote down, as opposed to those that a server supplies. */
export function trustedUrlsOf({ url, signIn }: Upstream): readonly string[] {
  return [url, signIn?.issuer ?? [], signIn?.trustedOrigins ?? []].flat();
}
