import { sizeAt } from './soak/plan.ts';
import { soak } from './soak/soak.ts';

/** `SOAK_SCALE` (1 is a million calls), `SOAK_SEED` and `SOAK_SECONDS` (a time limit) change the run. */
export async function run(): Promise<void> {
  const [scale, seed] = [Number(process.env.SOAK_SCALE ?? 1), Number(process.env.SOAK_SEED ?? 1)];
  if (!(scale > 0) || !Number.isInteger(seed))
    throw new Error('SOAK_SCALE must be a number above 0, and SOAK_SEED a whole number');
  const scaled = sizeAt(scale);
  const size = { ...scaled, maxSeconds: Number(process.env.SOAK_SECONDS) || scaled.maxSeconds };
  console.log(`  ${size.calls} calls, ${size.sessions} sessions, ${size.servers} servers, seed ${seed}`);
  const problems = await soak(size, seed, console.log);
  for (const problem of problems) console.log(`  FAILED: ${problem}`);
  if (problems.length > 0) process.exitCode = 1;
  else console.log('  no reply lost or crossed, no process orphaned, memory flat, the log exact');
}
