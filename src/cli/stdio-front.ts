import type { Gateway } from '../gateway/gateway.ts';
import { DEFAULT_LIMITS } from '../protocol/limits.ts';
import { serveStdio } from '../transport/stdio-server.ts';
import { startingProgram } from './starting-program.ts';

/** Serves the client on our own stdin and stdout until it leaves or `stop` settles. */
export function serveOwnStdio(gateway: Gateway, stop: Promise<unknown>): Promise<void> {
  const principal = startingProgram();
  const [only = '(all)', second] = gateway.serverNames;
  return serveStdio((client) => gateway.openAll(client, principal), {
    input: process.stdin,
    output: process.stdout,
    limits: { ...DEFAULT_LIMITS, ...gateway.setup.config.limits },
    keepIds: second === undefined,
    onFault: (fault): void =>
      gateway.journal.noteBadFrame(second === undefined ? only : '(all)', 'client', fault, principal.id),
    stop,
  });
}
