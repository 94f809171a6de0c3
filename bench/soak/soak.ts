import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { GATEHOUSE, inProject } from '../support/workbench.ts';
import { logProblems } from './log-count.ts';
import { planSessions, type SessionPlan, type SoakSize, serverNames } from './plan.ts';
import { listProcesses } from './processes.ts';
import { Traffic } from './traffic.ts';

interface Served {
  readonly child: ChildProcess;
  readonly port: number;
}

/** Megabytes. */
interface Memory {
  readonly live: number;
  readonly resident: number;
}

const ROUNDS: number = 20;

/** Short, so that a run sees thousands of reclaims and few processes are alive at once. */
const IDLE_SECONDS: number = 2;
const RECLAIM_MS: number = 30_000;
const SHUTDOWN_MS: number = 45_000;

/** Growth allowed after the first quarter of the run. 8 MB is 11 bytes a call, or 11 KB a session, at full size. */
const MAX_GROWTH: Memory = { live: 8, resident: 64 };

function configFor(size: SoakSize, marker: string): object {
  const entry = (name: string, index: number): object => ({
    command: process.execPath,
    args: [inProject('bench/soak/server.mjs'), name, index % 5 === 1 ? 'modern' : 'legacy', marker],
    idleSeconds: IDLE_SECONDS,
  });
  return {
    http: { sessionAbandonedSeconds: IDLE_SECONDS, sessionIdleSeconds: 30 },
    servers: Object.fromEntries(serverNames(size).map((name, index) => [name, entry(name, index)])),
  };
}

async function serve(config: string, env: NodeJS.ProcessEnv): Promise<Served> {
  const probe = ['--expose-gc', '--import', pathToFileURL(inProject('bench/soak/heap-probe.mjs')).href];
  const args = [...probe, GATEHOUSE, 'serve', '--config', config, '--listen', '127.0.0.1:0'];
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'inherit', 'pipe', 'ipc'] });
  const port = await new Promise<number>((resolve, reject) => {
    child.once('exit', () => reject(new Error('the gateway did not start')));
    child.stderr?.on('data', (chunk: Buffer) => {
      const found = /listening on \S+:(\d+)/.exec(chunk.toString());
      if (found) resolve(Number(found[1]));
      else if (!chunk.includes('was ended by SIGKILL')) process.stderr.write(chunk);
    });
  });
  return { child, port };
}

async function memoryOf({ child }: Served): Promise<Memory> {
  child.send('measure');
  return (await once(child, 'message'))[0];
}

/** The servers, found by the marker in their arguments wherever they have been re-parented, and the gateway's helpers. */
async function processesOf({ child }: Served, marker: string): Promise<number[]> {
  const rows = (await listProcesses()).filter(({ pid }) => pid !== child.pid);
  return rows.filter(({ parent, command }) => parent === child.pid || command.includes(marker)).map(({ pid }) => pid);
}

async function leftAfter(ms: number, served: Served, marker: string): Promise<number[]> {
  for (const until = performance.now() + ms; ; await delay(200)) {
    const left = await processesOf(served, marker);
    if (left.length === 0 || performance.now() > until) return left;
  }
}

async function runAll(plans: SessionPlan[], atOnce: number, until: number, traffic: Traffic): Promise<void> {
  const lane = async (): Promise<void> => {
    for (let plan = plans.shift(); plan && performance.now() < until; plan = plans.shift()) await traffic.run(plan);
  };
  await Promise.all(Array.from({ length: atOnce }, lane));
}

/** Returns what is wrong with the memory's course. Each round ends with a measurement, while no call is open. */
async function runRounds(
  plans: SessionPlan[],
  { atOnce, maxSeconds }: SoakSize,
  context: { served: Served; traffic: Traffic; marker: string; print(line: string): void },
): Promise<string[]> {
  const { served, traffic, marker, print } = context;
  const perRound = Math.max(2 * atOnce, Math.ceil(plans.length / ROUNDS));
  const course: Memory[] = [];
  const until = performance.now() + maxSeconds * 1000;
  while (plans.length > 0 && performance.now() < until) {
    await runAll(plans.splice(0, perRound), atOnce, until, traffic);
    const [memory, processes] = await Promise.all([memoryOf(served), processesOf(served, marker)]);
    course.push(memory);
    const megabytes = `${memory.live.toFixed(1)} MB live, ${memory.resident.toFixed(0)} MB resident`;
    print(`  ${traffic.answered} calls: ${megabytes}, ${processes.length} processes`);
  }
  if (performance.now() >= until) print(`  stopped at the limit of ${maxSeconds} s`);
  const [warm, last] = [course[Math.floor(course.length / 4)], course.at(-1)];
  return (['live', 'resident'] as const).flatMap((kind) => {
    const growth = warm && last ? last[kind] - warm[kind] : 0;
    return growth > MAX_GROWTH[kind] ? [`${kind} memory grew by ${growth.toFixed(1)} MB`] : [];
  });
}

/** Runs the built gateway under load and faults, and returns each promise that it broke. Needs POSIX signals and `ps`. */
export async function soak(size: SoakSize, seed: number, print: (line: string) => void): Promise<string[]> {
  const folder = mkdtempSync(join(tmpdir(), 'gatehouse-soak-'));
  const marker = `soak-${crypto.randomUUID()}`;
  const env = { ...process.env, GATEHOUSE_HOME: join(folder, 'home') };
  const config = join(folder, 'gatehouse.json');
  writeFileSync(config, JSON.stringify(configFor(size, marker)));
  const served = await serve(config, env);
  const exited = once(served.child, 'exit');
  const shutDown = (): Promise<unknown[]> => {
    served.child.kill();
    const limit = setTimeout(() => served.child.kill('SIGKILL'), SHUTDOWN_MS);
    return exited.finally(() => clearTimeout(limit));
  };
  try {
    const traffic = new Traffic(served.port);
    const problems = await runRounds(planSessions(size, seed), size, { served, traffic, marker, print });
    const unreclaimed = await leftAfter(RECLAIM_MS, served, marker);
    if (unreclaimed.length > 0) problems.push(`${unreclaimed.length} processes outlived their clients`);

    // A last session leaves its server running, for the shutdown to end.
    const [last] = planSessions(size, seed);
    if (last) await traffic.run({ ...last, number: size.sessions, calls: 1, killsAt: undefined, ending: 'vanish' });
    const [status] = await shutDown();
    if (status !== 0) problems.push(`the gateway did not shut down cleanly (status ${status})`);
    const orphans = await processesOf(served, marker);
    if (orphans.length > 0) problems.push(`processes outlived the gateway: ${orphans.join(', ')}`);

    const { answered, kills, failedByKills, drops, problemCount } = traffic;
    print(
      `  ${answered} calls answered; ${kills} kills failed ${failedByKills} more; ${drops} clients left in mid-call`,
    );
    if (problemCount > 0) problems.push(`${problemCount} replies were lost, crossed or wrong`, ...traffic.problems);
    return [...problems, ...(await logProblems(traffic, env))];
  } finally {
    await shutDown();
    rmSync(folder, { recursive: true, force: true });
  }
}
