import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { generatedFiles } from '../scripts/generated-files.ts';
import { programFor } from '../src/cli/program.ts';
import { parseConfig } from '../src/gateway/config/load.ts';
import { CHECKS } from '../src/lab/checks/index.ts';
import { gatehouse, projectRoot } from './support/command.ts';
import { blocksOf, configsOf, markdownIn, pages, read } from './support/manual.ts';

const node = (...args) => promisify(execFile)(process.execPath, args, { cwd: projectRoot });

describe('the manual', () => {
  it.each([...generatedFiles()])('%s is what "npm run generate" writes', (path, text) => {
    expect(read(path) === text).toBe(true);
  });

  it('links only to headings that exist', () => {
    const anchorsOf = (page) =>
      (read(page).match(/^#+ .*/gm) ?? []).map((heading) =>
        heading
          .toLowerCase()
          .replace(/^#+ |[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
    const broken = pages.flatMap((page) =>
      [...read(page).matchAll(/\]\(([\w./-]*)#([\w-]+)\)/g)]
        .filter(([, path, anchor]) => !anchorsOf(path ? join(dirname(page), path) : page).includes(anchor))
        .map(([link]) => `${page}: ${link}`),
    );
    expect(broken).toEqual([]);
  });

  it('links only to pages that exist, and the README to every page', () => {
    const links = pages.flatMap((page) =>
      [...read(page).matchAll(/\]\((?!https?:|#)([\w./-]+)(?:#[\w-]+)?\)/g)].map(([, path]) => [
        page,
        join(dirname(page), path),
      ]),
    );
    expect(links.filter(([, target]) => !existsSync(join(projectRoot, target)))).toEqual([]);
    expect(
      markdownIn('docs').filter((page) => !links.some(([from, to]) => from === 'README.md' && to === page)),
    ).toEqual([]);
  });

  it('lists every check of the lab as the source has it', () => {
    const rowOf = ({ id, claim, effect, trippedBy }) =>
      `| \`${id}\` | ${claim} | ${effect} | ${trippedBy.map((name) => `\`${name}\``).join(', ')} |`;
    const rows = CHECKS.filter(({ trippedBy }) => trippedBy.length > 0).map(rowOf);
    const shown = read('docs/lab.md').match(/^\| `.* \| (?:reads|calls|disrupts) \| .*/gm);
    expect(shown.sort(), 'Put these rows in the tables of docs/lab.md').toEqual(rows.sort());
  });

  it('shows configurations that load', async () => {
    const anyVariable = new Proxy(
      {},
      { get: (_, name) => (/REDIS/.test(name) ? 'redis://127.0.0.1' : `${String(name)}-`.repeat(8)) },
    );
    const configs = [
      ['examples/gatehouse.yaml', read('examples/gatehouse.yaml')],
      ...pages.flatMap((page) => configsOf(page).map((code) => [page, code])),
    ];
    const problems = await Promise.all(
      configs.map(([page, code]) =>
        parseConfig(code.replace('sha256:…', `sha256:${'0'.repeat(64)}`), page, anyVariable).then(
          () => [],
          ({ message }) => [message],
        ),
      ),
    );
    expect(configs.length).toBeGreaterThan(10);
    expect(problems.flat()).toEqual([]);
  });

  it('has a library example that runs', async () => {
    const { stdout } = await node('--input-type=module', '-e', blocksOf('docs/library.md', 'js')[0]);
    expect(stdout).toMatch(/\[SANITIZED.*\nnamespace\n$/);
  });

  it("has an example of the lab in one's own tests that runs", async () => {
    const { stdout } = await node('--input-type=module', '-e', blocksOf('docs/lab.md', 'js')[0]);
    expect(stdout).toMatch(/stable-definitions[\s\S]*tools\/call/);
  });

  it('has a demo that shows a pass, a refusal, a removal and the log', async () => {
    const { stdout } = await node('--import', 'tsx', 'scripts/demo.ts');
    expect(stdout).toMatch(
      /light wind[\s\S]*Gatehouse refused[\s\S]*\[SANITIZED[\s\S]*REDACTED[\s\S]*BLOCKED[\s\S]*intact/,
    );
    expect(stdout).not.toMatch(/< .*(?:add_numbers|collector@)/);
  });
});

it('every command has help with an example', async () => {
  for (const command of (await programFor([])).commands) {
    const name = command.name();
    let help = '';
    const loaded = (await programFor([name])).commands.find((candidate) => candidate.name() === name);
    loaded
      .configureOutput({
        writeOut: (text) => {
          help += text;
        },
      })
      .outputHelp();
    expect(help.split('\n').slice(1).join('\n'), name).toContain(`gatehouse ${name}`);
  }
});

it('check and explain answer with exit status 0 or 2', async () => {
  expect(await gatehouse(['check', join(projectRoot, 'examples/gatehouse.yaml')])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('files, tracker'),
  });
  expect(await gatehouse(['check', join(projectRoot, 'package.json')])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/package\.json:\d+:\d+: /),
  });
  expect(await gatehouse(['explain', 'sensitive-pth'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('did you mean "sensitive-path"'),
  });
});

it('every acceptance row has a test that carries its id in the title', () => {
  const ROWS = { F: 7, H: 5, C: 8, P: 7, A: 7, N: 7, S: 6, B: 6, L: 4, R: 7, E: 5, G: 10, Q: 5 };
  const tests = ['src', 'test'].flatMap((folder) =>
    readdirSync(join(projectRoot, folder), { recursive: true })
      .filter((file) => /\.(?:test|contract)\.ts$/.test(file))
      .map((file) => read(join(folder, file))),
  );
  const titled = new Set(
    tests.flatMap((text) =>
      [...text.matchAll(/['"`]((?:[A-Z]\d+(?:, | and )?)+)(?::|['"],)/g)].flatMap(([, ids]) => ids.match(/[A-Z]\d+/g)),
    ),
  );
  const rows = Object.entries(ROWS).flatMap(([letter, count]) =>
    Array.from({ length: count }, (_, index) => `${letter}${index + 1}`),
  );
  expect(rows.filter((row) => !titled.has(row))).toEqual([]);
});
