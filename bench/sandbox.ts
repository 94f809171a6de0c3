import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { SYSTEM_PATH } from '../src/sandbox/bubblewrap/isolation.ts';
import { BACKENDS, type Language } from '../src/sandbox/execution.ts';
import { createSandbox, type Sandbox } from '../src/sandbox/sandbox.ts';
import { median, millisecondsFor } from './support/measure.ts';

const ROUNDS: number = 31;
const SLOW_ROUNDS: number = 5;

interface Case {
  readonly language: Language;
  readonly code: string;
  /** The same interpreter that bubblewrap runs. */
  readonly bare: readonly [command: string, flag: string];
}

const CASES: readonly Case[] = [
  { language: 'python', code: 'print(42)', bare: ['python3', '-c'] },
  { language: 'javascript', code: 'console.log(42)', bare: [process.execPath, '-e'] },
];

/** Bare and sandboxed runs take turns, so that both meet the same load. */
async function compare(
  sandbox: Sandbox,
  { language, code, bare: [command, flag] }: Case,
  rounds: number,
): Promise<string> {
  const first = await sandbox.run({ language, code });
  if (first.status !== 'success') return `not measured: ${first.logs.trim()}`;
  const bare: number[] = [];
  const sandboxed: number[] = [];
  for (let round = 0; round < rounds; round++) {
    bare.push(await millisecondsFor(() => promisify(execFile)(command, [flag, code], { env: { PATH: SYSTEM_PATH } })));
    sandboxed.push(await millisecondsFor(() => sandbox.run({ language, code })));
  }
  const [before, after] = [median(bare), median(sandboxed)];
  return `${after.toFixed(1)} ms, bare ${before.toFixed(1)} ms, ${(after / before).toFixed(2)}x (median of ${rounds})`;
}

/** A trivial program from request to result, once the back end has passed its self-test. */
export async function run(): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), 'gatehouse-bench-'));
  try {
    for (const backend of BACKENDS) {
      const sandbox = createSandbox({ backend, timeoutMs: 30_000 }, { home, env: process.env });
      for (const trivial of CASES) {
        const figures = await compare(sandbox, trivial, backend === 'wasm' ? SLOW_ROUNDS : ROUNDS);
        console.log(`${backend.padEnd(11)}${trivial.language.padEnd(11)}${figures}`);
      }
      await sandbox.close();
    }
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
