import { setTimeout as delay } from 'node:timers/promises';
import { type BenchClient, connectStdio, readText } from './support/clients.ts';
import { callsPerSecond, inTurns, latencies, median, printRatio, residentMegabytes } from './support/measure.ts';
import { BARE_RELAY, GATEHOUSE, type Workbench, withWorkbench } from './support/workbench.ts';

const KILOBYTE: number = 1000;
const MEGABYTE: number = 1_000_000;

async function measureStart(commands: readonly string[][], { env }: Workbench): Promise<void> {
  const startTime = async (args: readonly string[]): Promise<number> => {
    const started = performance.now();
    const client = await connectStdio(args, env);
    const elapsed = performance.now() - started;
    await client.close();
    return elapsed;
  };
  printRatio('start to first answer', 'ms', await inTurns(15, commands, startTime));

  const idleMemory = async (args: readonly string[]): Promise<number> => {
    const client = await connectStdio(args, env);
    await client.request('tools/list', {});
    await readText(client, KILOBYTE);
    await delay(500);
    const megabytes = residentMegabytes(client.pid);
    await client.close();
    return megabytes;
  };
  printRatio('idle memory after a listing and a call', 'MB', await inTurns(3, commands, idleMemory));
}

async function measureCalls(wrapped: BenchClient, relayed: BenchClient): Promise<void> {
  const clients = [wrapped, relayed];
  const medianTime =
    (size: number, count: number) =>
    async (client: BenchClient): Promise<number> =>
      median(await latencies(count, () => readText(client, size)));
  await inTurns(1, clients, medianTime(KILOBYTE, 5000));
  printRatio('median round trip, 1 KB result', 'ms', await inTurns(9, clients, medianTime(KILOBYTE, 2000)));
  const throughput = (client: BenchClient): Promise<number> =>
    callsPerSecond(8000, 16, () => readText(client, KILOBYTE));
  printRatio('calls a second, 16 in flight', '/s', await inTurns(7, clients, throughput));
  printRatio('1 MB of prose', 'ms', await inTurns(5, clients, medianTime(MEGABYTE, 7)));
  const bySize = await inTurns(7, [medianTime(10 * MEGABYTE, 3), medianTime(MEGABYTE, 9)], (time) => time(wrapped));
  printRatio('10 MB against 1 MB, both through wrap', 'ms', bySize);
}

/** `wrap`, with the default profile and the log on, against a relay that only parses and forwards. */
export function run(): Promise<void> {
  return withWorkbench(async (bench) => {
    const wrap = [GATEHOUSE, 'wrap', '--', ...bench.server];
    const relay = [BARE_RELAY, ...bench.server];
    await measureStart([wrap, relay], bench);
    const clients = await Promise.all([connectStdio(wrap, bench.env), connectStdio(relay, bench.env)]);
    await measureCalls(...clients).finally(() => Promise.all(clients.map((client) => client.close())));
  });
}
