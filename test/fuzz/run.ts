import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import '../support/seed-properties.ts';

// Fuzzes one target, in a process of its own so that it can be capped. A target gives `shaped` (texts that get deep
// into its parser), `pieces` (its syntax), `check` (which throws if a promise is broken) and `size` (how many runs,
// and how long a swollen text is).
const [name, folder, scale] = process.argv.slice(2);
const { shaped, pieces, check, size } = await (await import(`./${name}.ts`)).open(folder);

/** Linear work on a swollen text takes a small part of this, and quadratic work many times as much. */
const MAX_SECONDS_EACH = 3;

const piece = fc.constantFrom(...pieces);
const junk = fc.string({
  unit: fc.oneof({ arbitrary: piece, weight: 9 }, fc.string({ unit: 'binary' })),
  maxLength: 3,
});
const anywhere = fc.noBias(fc.nat());

function spliced(text, [at, cut, inserted]) {
  const from = at % (text.length + 1);
  return text.slice(0, from) + inserted + text.slice(from + cut);
}

const edits = fc.array(fc.tuple(anywhere, fc.nat(8), junk), { minLength: 1, maxLength: 3 });
const damaged = fc.tuple(shaped, edits).map(([text, some]) => some.reduce(spliced, text));

/** A few pieces repeated, or a stretch of the text itself: what makes a parser go back over its input, or recurse. */
const swelling = fc
  .tuple(
    shaped,
    anywhere,
    fc.oneof(fc.string({ unit: piece, minLength: 1, maxLength: 3 }), fc.integer({ min: 1, max: 30 })),
  )
  .map(([text, anyAt, given]) => {
    const at = anyAt % (text.length + 1);
    return {
      before: text.slice(0, at),
      unit: typeof given === 'string' ? given : text.slice(at, at + given) || ' ',
      after: text.slice(at),
    };
  });

async function checkSwollen({ before, unit, after }) {
  writeFileSync(join(folder, 'last-swollen.json'), JSON.stringify({ before, unit, after }));
  const started = process.cpuUsage();
  await check(before + unit.repeat(size.swollenLength / unit.length) + after);
  const { user, system } = process.cpuUsage(started);
  assert.ok((user + system) / 1e6 < MAX_SECONDS_EACH, `it took ${(user + system) / 1e6} s of processor time`);
}

const runs = (count) => ({ numRuns: Math.ceil(count * Number(scale)) });
await fc.assert(fc.asyncProperty(fc.oneof(shaped, damaged), check), runs(size.runs));
await fc.assert(fc.asyncProperty(swelling, checkSwollen), { ...runs(size.swollenRuns), endOnFailure: true });
process.exit();
