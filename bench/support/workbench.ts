import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export function inProject(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const GATEHOUSE: string = inProject('dist/gatehouse.js');
export const BARE_RELAY: string = inProject('bench/support/bare-relay.mjs');

export interface Workbench {
  readonly folder: string;
  /** The command of the upstream server. */
  readonly server: readonly string[];
  readonly env: NodeJS.ProcessEnv;
}

const PROSE_CHARACTERS: number = 12_000_000;

/** The paragraphs of the installed packages' documentation, without their code blocks and tables, repeated to length. */
function prose(): string {
  const packages = inProject('node_modules');
  const files = readdirSync(packages, { recursive: true, encoding: 'utf8' }).filter((file) =>
    /readme\.md$/i.test(file),
  );
  const paragraphs = files
    .sort()
    .flatMap((file) =>
      readFileSync(join(packages, file), 'utf8')
        .replace(/```[\s\S]*?```/g, '')
        .split(/\n\s*\n/),
    )
    .filter((paragraph) => /^[A-Z].{80}/s.test(paragraph));
  const text = `${[...new Set(paragraphs)].join('\n\n')}\n\n`;
  return text.repeat(Math.ceil(PROSE_CHARACTERS / text.length));
}

/** Gives `work` a state folder and a server of varied text, and clears up afterwards. */
export async function withWorkbench(work: (bench: Workbench) => Promise<void>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'gatehouse-bench-'));
  try {
    const file = join(folder, 'prose.txt');
    writeFileSync(file, prose());
    const server = [process.execPath, inProject('bench/support/text-server.mjs'), file];
    await work({ folder, server, env: { ...process.env, GATEHOUSE_HOME: join(folder, 'home') } });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
