import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gatehouse, gatehouseScript, temporaryFolder } from './support/command.ts';
import { check, finding, report, reportSchemaErrors, server } from './support/reports.ts';

function folderWith(files) {
  const cwd = temporaryFolder();
  for (const [name, value] of Object.entries(files))
    writeFileSync(join(cwd, name), typeof value === 'string' ? value : JSON.stringify(value));
  return cwd;
}

const failing = report({ findings: [finding()], checks: [check({ status: 'failed' })] });

test('a real scan writes every format, fits the published schema, and is rendered the same from its JSON', async () => {
  const cwd = temporaryFolder();
  const mock = [process.execPath, gatehouseScript, 'mock', '--preset', 'poisoned'];
  const scan = await gatehouse(
    ['scan', '--only', 'security,evaluation', '--call', 'echo', '--out', 'scan', '--', ...mock],
    { cwd },
  );
  const again = await gatehouse(['report', 'scan/report.json', '--out', 'again'], { cwd });
  expect([scan.status, again.status]).toEqual([1, 1]);
  const read = (...path) => readFileSync(join(cwd, ...path), 'utf8');
  const files = readdirSync(join(cwd, 'scan')).filter((file) => file !== 'report.json');
  expect(files).toHaveLength(5);
  for (const file of files) expect(read('again', file)).toBe(read('scan', file));
  expect(reportSchemaErrors(JSON.parse(read('scan', 'report.json')))).toBeNull();
});

test.each(['text', 'json', 'sarif', 'junit', 'markdown', 'html'])(
  'a critical finding exits with 1 as %s',
  async (format) => {
    const cwd = folderWith({ 'a.json': failing });
    expect((await gatehouse(['report', 'a.json', '--format', format], { cwd })).status).toBe(1);
  },
);

test('a roll-up with an incomplete scan exits with 2', async () => {
  const cwd = folderWith({
    'a.json': report(),
    'b.json': report({ servers: [server({ name: 'b', problem: 'It hung.' })] }),
  });
  const { status, stdout } = await gatehouse(['report', 'a.json', 'b.json', '--format', 'json'], { cwd });
  expect(status).toBe(2);
  expect(JSON.parse(stdout).servers).toHaveLength(2);
});

test('with --only-new, a known finding is shown and does not fail', async () => {
  const cwd = folderWith({ 'old.json': report(), 'new.json': failing });
  const since = (file) =>
    gatehouse(['report', 'new.json', '--since', file, '--only-new', '--format', 'sarif'], { cwd });
  const outcomes = await Promise.all([since('old.json'), since('new.json')]);
  expect(outcomes.map(({ status, stdout }) => [status, JSON.parse(stdout).runs[0].results[0].baselineState])).toEqual([
    [1, 'new'],
    [0, 'unchanged'],
  ]);
});

test.each([
  ['missing.json', 'cannot read missing.json'],
  ['cut.json', 'cut.json:2: not valid JSON'],
  ['empty.json', 'empty.json is empty'],
])('%s is named, and nothing is reported', async (file, message) => {
  const cwd = folderWith({ 'a.json': report(), 'cut.json': '{\n"version":1,', 'empty.json': '' });
  const outcome = await gatehouse(['report', 'a.json', file], { cwd });
  expect(outcome).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});
