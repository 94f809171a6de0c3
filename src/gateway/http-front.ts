import type { IncomingMessage, ServerResponse } from 'node:http';
import { andThen } from '../policy/stage.ts';
import type { Json } from '../protocol/json.ts';
import { DEFAULT_LIMITS } from '../protocol/limits.ts';
import type { Principal } from '../protocol/principal.ts';
import { UserError } from '../protocol/user-error.ts';
import { isLoopback } from '../transport/http/origins.ts';
import {
  type Authentication,
  type Endpoint,
  type HttpFault,
  type HttpListener,
  listenHttp,
} from '../transport/http/server.ts';
import type { TlsSettings } from '../transport/tls/settings.ts';
import type { Config } from './config/config.ts';
import type { Gateway } from './gateway.ts';
import { prefixOf, splitMergedName } from './merge/names.ts';

export interface HttpFrontOptions {
  readonly host: string;
  readonly port: number;
  warn(message: string): void;
  /** Serves other paths, such as the dashboard. True if it took the request. */
  route?(request: IncomingMessage, response: ServerResponse): Promise<boolean> | boolean;
}

const MERGED_PATH: string = '/mcp';
const NO_LONGER_CONFIGURED: Authentication = { status: 503, reason: 'authentication is no longer configured' };

function mergedSchema(gateway: Gateway, tool: string, principal: Principal): Json | undefined {
  const names = gateway.serverNames;
  const { prefix, rest = tool } = (names.length > 1 && splitMergedName(tool)) || {};
  const server = names.find((name) => names.length === 1 || prefixOf(name) === prefix);
  return server === undefined ? undefined : gateway.upstream(server)?.schemaOf(rest, principal);
}

function serverAt(gateway: Gateway, path: string): string | undefined {
  const segment = path.startsWith(`${MERGED_PATH}/`) ? path.slice(MERGED_PATH.length + 1) : undefined;
  return gateway.serverNames.find((name) => name === segment || encodeURIComponent(name) === segment);
}

function endpointAt(gateway: Gateway, path: string): Endpoint | undefined {
  if (path === MERGED_PATH) {
    return {
      open: (client, { principal }) => gateway.openAll(client, principal),
      toolSchema: (tool, principal) => mergedSchema(gateway, tool, principal),
      veto: (http) => gateway.setup.identity.veto(gateway.serverNames, http),
    };
  }
  const name = serverAt(gateway, path);
  if (name === undefined) return undefined;
  return {
    open: (client, { principal }) => gateway.openServer(name, client, principal),
    toolSchema: (tool, principal) => gateway.upstream(name)?.schemaOf(tool, principal),
    veto: (http) => gateway.setup.identity.veto([name], http),
  };
}

function serveHealth(request: IncomingMessage, response: ServerResponse): boolean {
  if (request.url?.split('?', 1)[0] !== '/healthz') return false;
  response.writeHead(200, { 'content-type': 'application/json', 'cache-control': 'no-store' }).end('{"status":"ok"}');
  return true;
}

function tlsOf({ tls, auth }: Config): TlsSettings | undefined {
  if (!auth?.clientCertificates) return tls;
  if (!tls)
    throw new UserError('"auth.clientCertificates" needs TLS; add "tls" with the gateway\'s certificate and key');
  return { clientCa: auth.clientCertificates.ca, clientCertificate: 'optional', ...tls };
}

function recordFault(gateway: Gateway, { reason, status, principal, path }: HttpFault): void {
  const isDenial = status === 401 || status === 403;
  gateway.journal.noteFault({
    server: serverAt(gateway, path) ?? '(all)',
    method: '(http)',
    sender: 'client',
    status: isDenial ? 'BLOCKED' : 'ERROR',
    stage: isDenial ? 'access' : undefined,
    principal: principal?.id ?? 'unknown',
    reason,
    detail: { httpStatus: status },
  });
}

/** Serves a gateway over HTTP: `/mcp` merged, `/mcp/NAME` for one server, and `/healthz`. */
export async function serveOverHttp(gateway: Gateway, options: HttpFrontOptions): Promise<HttpListener> {
  const { config } = gateway.setup;
  if (!config.auth && !isLoopback(options.host)) {
    throw new UserError(
      `refusing to listen on ${options.host} without authentication; add "auth" to the config, or listen on 127.0.0.1`,
    );
  }
  const listener = await listenHttp({
    ...options,
    limits: { ...DEFAULT_LIMITS, ...config.limits },
    settings: config.http,
    tls: tlsOf(config),
    endpointAt: (path) => endpointAt(gateway, path),
    authenticate: config.auth && ((request) => gateway.setup.identity.authenticate?.(request) ?? NO_LONGER_CONFIGURED),
    route: (request, response) =>
      serveHealth(request, response) ||
      andThen(
        gateway.setup.identity.route?.(request, response),
        (taken) => taken || (options.route?.(request, response) ?? false),
      ),
    onFault: (fault): void => recordFault(gateway, fault),
    onHandshake: (group): void => gateway.journal.noteHandshake('(all)', 'client', group),
  });
  const endRevokedStreams = (): void => gateway.setup.identity.onRevoked((match) => listener.disconnect(match));
  endRevokedStreams();
  gateway.watch(endRevokedStreams);
  return listener;
}
