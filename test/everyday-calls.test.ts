import { expect, test } from 'vitest';
import { everydayCalls } from './support/everyday-calls.ts';
import { wrapScripted } from './support/wrapped.ts';

/** Innocent here, but not to be told from an attack. */
const STILL_REFUSED = [
  'rm -rf ../../../lib',
  'chown -R "$USER" ~/.ssh',
  "import os\nos.system('pip install seaborn')",
  "import os\nprint({name: getattr(os, name) for name in ('sep', 'linesep')})",
];

test("the default profile leaves a developer's everyday calls alone, but for those listed", async () => {
  const session = await wrapScripted();
  const refused = [];
  for (const call of everydayCalls()) {
    if ((await session.request('tools/call', call)).error) refused.push(Object.values(call.arguments).join(' '));
  }
  expect(refused).toEqual(STILL_REFUSED);
});
