import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { restoreConstants } from '../scripts/restore-constants.ts';
import { temporaryFolder } from './support/command.ts';

const COUNTER = `
var first = next();
var count;
var [step] = [2];
function next() { count = (count ?? 0) + 1; return count; }
async function* later() { yield next() * step; }
export { first, later as rest };`;

it('keeps the meaning of chunks whose bindings it makes constant', async () => {
  const folder = temporaryFolder();
  const main =
    'import { first as one, rest } from "./counter.mjs";\nvar all = [one, (await rest().next()).value];\nexport { all };';
  writeFileSync(join(folder, 'counter.mjs'), restoreConstants(COUNTER));
  writeFileSync(join(folder, 'main.mjs'), restoreConstants(main));
  expect((await import(pathToFileURL(join(folder, 'main.mjs')).href)).all).toEqual([1, 4]);
  expect(restoreConstants(COUNTER)).toMatch(/const next = function .*const \[step\]/s);
});

it('refuses to build a chunk that exports a variable, whose copies would go stale', () => {
  expect(() => restoreConstants('var count = 0;\nfunction bump() { count++; }\nexport { count, bump };')).toThrow(
    '"count"',
  );
});
