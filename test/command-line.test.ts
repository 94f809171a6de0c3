import { join } from 'node:path';
import { expect, it } from 'vitest';
import { programFor } from '../src/cli/program.ts';
import { gatehouse, projectRoot } from './support/command.ts';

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
