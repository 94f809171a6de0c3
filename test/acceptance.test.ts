import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { projectRoot } from './support/command.ts';
import { read } from './support/manual.ts';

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
