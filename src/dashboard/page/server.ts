import type { Answers, Orders } from '../api.ts';

export type Query = Readonly<Record<string, string | number | null | undefined>>;

/** The server does not know our token, or we have none. */
export class SignedOut extends Error {}

const TOKEN_KEY: string = 'gatehouse-token';

/** Session storage belongs to this tab and this port, and is not sent anywhere by itself. */
export function keepToken(token: string): void {
  sessionStorage.setItem(TOKEN_KEY, token);
}

export function signOut(): void {
  sessionStorage.removeItem(TOKEN_KEY);
  location.reload();
}

export function hasToken(): boolean {
  return sessionStorage.getItem(TOKEN_KEY) !== null;
}

export function queryString(query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, value]) => (value || value === 0 ? [[name, String(value)]] : []));
  return pairs.length === 0 ? '' : `?${new URLSearchParams(pairs)}`;
}

async function send(path: string, body?: object): Promise<unknown> {
  const token = sessionStorage.getItem(TOKEN_KEY) ?? '';
  if (!/^[!-~]+$/.test(token)) throw new SignedOut();
  const response = await fetch(`api/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  }).catch((): never => {
    throw new Error('the gateway does not answer; is it still running?');
  });
  if (response.status === 401) throw new SignedOut('the token is no longer valid');
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({}));
  throw new Error(typeof error === 'string' ? error : `the gateway answered ${response.status}`);
}

export function ask<Name extends keyof Answers>(name: Name, query: Query = {}): Promise<Answers[Name]> {
  return send(name + queryString(query)) as Promise<Answers[Name]>;
}

export async function order<Name extends keyof Orders>(name: Name, body: Orders[Name]): Promise<void> {
  await send(name, body);
}
