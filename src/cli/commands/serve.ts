import { type Command, InvalidArgumentError, Option } from 'commander';
import { Gateway } from '../../gateway/gateway.ts';
import { serveOverHttp } from '../../gateway/http-front.ts';
import { UserError } from '../../protocol/user-error.ts';
import { type DefineCommand, warn } from '../command.ts';
import { loadConfigFile } from '../config-file.ts';
import { watchConfig } from '../config-watch.ts';
import { processHost } from '../host.ts';
import { stopSignal } from '../signals.ts';
import { serveOwnStdio } from '../stdio-front.ts';

interface Address {
  readonly host: string;
  readonly port: number;
}

interface ServeFlags {
  readonly config: string;
  readonly listen?: Address;
  readonly stdio?: boolean;
}

const DEFAULT_ADDRESS: Address = { host: '127.0.0.1', port: 8000 };
const DRAIN_MS: number = 30_000;

const HELP: string = `
Endpoints:
  /mcp        every server merged; with several, a tool is SERVER__TOOL
  /mcp/NAME   one server, its names unchanged
  /healthz    200 once ready

The config is reloaded when it changes and on SIGHUP. SIGTERM gives open calls 30 s to finish.

Examples:
  gatehouse serve --config gatehouse.yaml
  gatehouse serve --config gatehouse.yaml --stdio`;

function address(text: string): Address {
  const [, bracketed, plain, port] = /^(?:\[([\da-f:.]+)\]:|([^:]+):)?(\d{1,5})$/i.exec(text) ?? [];
  if (port === undefined || Number(port) > 65_535)
    throw new InvalidArgumentError('Give HOST:PORT, such as 127.0.0.1:8000.');
  return { host: bracketed ?? plain ?? DEFAULT_ADDRESS.host, port: Number(port) };
}

async function listen(gateway: Gateway, at: Address, stop: Promise<unknown>): Promise<void> {
  const listener = await serveOverHttp(gateway, { ...at, warn });
  warn(`listening on ${listener.url}/mcp (${gateway.serverNames.join(', ')})`);
  await stop;
  await listener.close(DRAIN_MS);
}

async function serve(flags: ServeFlags): Promise<void> {
  const stop = stopSignal(['SIGINT', 'SIGTERM']);
  const gateway = await Gateway.open(await loadConfigFile(flags.config), processHost());
  const stopWatching = watchConfig(flags.config, gateway);
  try {
    if (gateway.serverNames.length === 0)
      throw new UserError(`${flags.config} has no servers; add one under "servers"`);
    await (flags.stdio ? serveOwnStdio(gateway, stop) : listen(gateway, flags.listen ?? DEFAULT_ADDRESS, stop));
  } finally {
    await stopWatching();
    await gateway.close();
  }
}

export const define: DefineCommand = (command: Command): void => {
  command
    .requiredOption('--config <file>', 'a YAML or JSON configuration')
    .option('--listen <host:port>', 'where to listen; beyond loopback needs "auth" (default: 127.0.0.1:8000)', address)
    .addOption(new Option('--stdio', 'serve one client on stdin and stdout instead').conflicts('listen'))
    .addHelpText('after', HELP)
    .action(serve);
};
