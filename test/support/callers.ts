import { join } from 'node:path';
import { hashOfApiKey, newApiKey } from '../../src/identity/callers/api-keys.ts';
import { temporaryFolder } from './command.ts';
import { tokenMint } from './identity-provider.ts';
import { HANDSHAKE } from './scripted-peer.ts';
import { writeConfig } from './wrapped.ts';

export const bearer = (credential) => ({ authorization: `Bearer ${credential}` });

export const toolsNamed = (...names) => names.map((name) => ({ name, inputSchema: { type: 'object' } }));

/** An `auth` section whose keys are in a file, and a mint for its tokens. */
export function offlineIssuer() {
  const [issuer, audience] = ['https://login.example', 'https://gateway.example/mcp'];
  const { mint, jwk } = tokenMint({ iss: issuer, aud: audience });
  return { mint, auth: { issuer, audience, jwks: writeConfig({ keys: [jwk] }, join(temporaryFolder(), 'keys.json')) } };
}

export function apiKey(name, more = {}) {
  const key = newApiKey();
  return { key, entry: { name, hash: hashOfApiKey(key), ...more } };
}

/** POSTs one body, and gives the status, the headers and the last JSON-RPC message of the answer. */
export async function postText(url, body, headers = {}) {
  const usual = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const response = await fetch(url, { method: 'POST', body, headers: { ...usual, ...headers } });
  const json = (await response.text()).match(/[[{].*/g)?.at(-1);
  return { status: response.status, headers: response.headers, message: json && JSON.parse(json) };
}

export const rpc = (method, params, id = 1) => JSON.stringify({ jsonrpc: '2.0', id, method, params });

/** A legacy session without an SDK, so that each request can carry other credentials. `headersFor` gets the body. */
export async function rawSession(url, headersFor) {
  const opening = rpc('initialize', HANDSHAKE);
  const greeting = await postText(url, opening, headersFor(opening));
  const session = { 'mcp-session-id': greeting.headers.get('mcp-session-id') };
  const send = (body, headers = headersFor(body)) => postText(url, body, { ...session, ...headers });
  return {
    greeting,
    session,
    send,
    call: (name, args, headers) => send(rpc('tools/call', { name, arguments: args }), headers),
  };
}

/** `STAGE RULE` of the refusal that a call through the official client ends in, or `passed`. */
export function outcomeOf(call) {
  return call.then(
    () => 'passed',
    (error) => (error.data?.stage ? `${error.data.stage} ${error.data.rule}` : error.message),
  );
}
