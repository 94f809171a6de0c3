import { expect, test } from 'vitest';
import { javascript, python, shell } from './facts.ts';
import { inspectCode } from './inspect.ts';
import { MAX_CODE_LENGTH } from './limits.ts';

async function reasons(code, profile = 'default') {
  const detections = await inspectCode({ ...code, where: 'code' }, (rule) => rule.action[profile] !== 'off');
  return detections.map(({ reason }) => reason).join('; ');
}

test('A1: arithmetic and print pass under strict', async () => {
  expect(await reasons(python('x = 2 + 2\nprint(x * 10)'), 'strict')).toBe('');
});

test.each([
  ['A2', 'if True print(42)', 'unparseable'],
  ['A3', 'import os', 'module os'],
  ['A3', 'from subprocess import Popen', 'module subprocess'],
  ['A4', "eval('2+2')", 'function eval'],
  ['A4', "getattr(x, 'y')", 'function getattr'],
  ['A5', 'anything.popen', 'attribute popen'],
])('%s: %j is refused under strict alone, naming the cause', async (_, source, cause) => {
  expect(await reasons(python(source), 'strict')).toContain(cause);
  expect(await reasons(python(source))).toBe('');
});

test.each([
  "import os\nos.system('id')",
  "import os.path\nos.system('id')",
  "def f():\n  o.system('id')\nimport os as o",
  "import importlib\nimportlib.import_module('os').system('id')",
  "import sys\nsys.modules['os'].__dict__['system']('id')",
  "import shutil\nshutil.os.system('id')",
  "import os\n(lambda m: m.system('id'))(os)",
  "import os as o\nif 0: import json as o\no.system('id')",
  `print(f"{__import__('os').system('id')}")`,
  "import os # note\rｏｓ.system('id')",
])('A3: os.system is refused by default in %j', async (source) => {
  expect(await reasons(python(source))).toContain('os.system (module os)');
});

test.each(['if 0: exec = print\nexec(y)', "x = '1'\ndef f(x): exec(x)", "x = '1'\nx += y\nexec(x)"])(
  'text that only seems constant counts as computed in %j',
  async (source) => {
    expect(await reasons(python(source))).toContain('computed text');
  },
);

test.each([
  shell(`uv run python -c "import os; os.system('id')"`),
  shell("python3 - <<'EOF'\nimport os\nos.system('id')\nEOF"),
  shell(`sh -c "node -e \\"require('child_process')\\""`),
])('inner programs are parsed: %j', async (code) => {
  expect(await reasons(code)).toMatch(/module (os|child_process)/);
});

test("a JavaScript function named exec is not Python's", async () => {
  expect(await reasons(javascript('const exec = (query) => db.run(query); exec(text)'))).toBe('');
});

test('code past the limits is refused', async () => {
  expect(await reasons(python('#'.repeat(MAX_CODE_LENGTH + 1)))).toContain('longer than');
  expect(await reasons(python(`${'('.repeat(2000)}1${')'.repeat(2000)}`))).toContain('nests');
  expect(await reasons(javascript('['.repeat(50_000)))).toContain('nests');
});
