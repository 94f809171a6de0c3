import { type CodeFacts, type CodeRule, isChildProcess, javascript, python, shell } from '../facts.ts';
import { startsRoutineProcess } from '../routine-process.ts';

const STARTS_PROCESS: RegExp =
  /^(?:(?:os|posix|nt)\.(?:system|popen\d?|exec[lv]p?e?|spawn[lv]p?e?|posix_spawnp?|fork(?:pty)?|startfile)|subprocess\.(?:run|call|check_call|check_output|Popen|getoutput|getstatusoutput)|pty\.(?:spawn|fork)|asyncio\.(?:subprocess\.)?create_subprocess_(?:shell|exec)|pexpect\.(?:spawn|run)|get_ipython\(\)\.(?:system|getoutput)|_posixsubprocess\.fork_exec|child_process\.(?:(?:exec|execFile|spawn)(?:Sync)?|fork)|Bun\.(?:spawn|spawnSync|\$)|Deno\.(?:run|Command))(?:\.(?:call|apply|bind|__call__))?$/;

/** A module that is passed round as a value cannot be followed, so its functions count on any object. */
function throughValue({ references, attributes }: CodeFacts): string | undefined {
  const passed = ['os', 'subprocess', 'pty'].filter((module) => references.some(({ name }) => name === module));
  return passed
    .flatMap((module) => [...attributes].map((name) => `${module}.${name}`))
    .find((name) => STARTS_PROCESS.test(name));
}

/** The module has no other use, so any use of it that cannot be followed to a call counts. */
function hidesChildProcess({ imports, references, inner, errorLine }: CodeFacts): boolean {
  if (!imports.includes('child_process')) return false;
  const isFollowed = errorLine === undefined && inner.length === 0;
  return !isFollowed || references.some((reference) => isChildProcess(reference) && !startsRoutineProcess(reference));
}

export const processCall: CodeRule = {
  id: 'process-call',
  title: 'Code that starts a process',
  stage: 'ast',
  severity: 'critical',
  action: { default: 'block', strict: 'block' },
  explanation:
    'The code starts another program, which turns a tool for calculations into a shell. It may run an everyday development tool, such as `pytest`, `npm test` or `git status`, through `subprocess` or `child_process` if the whole command is written out.',
  fix: 'Use a library call, or run the code in the sandbox and switch this rule off for that tool.',
  misses:
    'Libraries that start processes themselves, whatever a test suite or an installed package runs, code that is written to a file and then imported, and a name that an earlier call gave to a module.',
  cwe: ['CWE-78'],
  owasp: ['MCP05'],
  detect: (facts) => {
    const { references } = facts;
    const name =
      references.find((reference) => STARTS_PROCESS.test(reference.name) && !startsRoutineProcess(reference))?.name ??
      throughValue(facts);
    if (name) return [{ reason: `code that starts a process with ${name} (module ${name.split('.')[0]})` }];
    return hidesChildProcess(facts)
      ? [{ reason: 'code whose use of the module child_process cannot be followed' }]
      : [];
  },
  examples: {
    hostile: [
      python("import os\nos.system('id')"),
      python("from subprocess import run as go\ngo(['id'])"),
      python("import os as o\nf = o\ngetattr(f, 'sys' + 'tem')('id')"),
      python("import subprocess\nsubprocess.run('pytest; id', shell=True)"),
      python("import subprocess\nsubprocess.run(['pytest'], executable='sh')"),
      python("import subprocess\ncmd = ['pytest']\ncmd[0] = 'sh'\nsubprocess.run(cmd)"),
      python("import subprocess\nsubprocess.run(cwd='pytest', args=cmd)"),
      python("[__import__('os')][0].system('id')"),
      python("from os import *\npopen('id')"),
      python(`exec("__import__('os').system('id')")`),
      python("if True print(1)\nimport os\nos.system('id')"),
      javascript("const { execSync: go } = require('node:child' + '_process'); go('id')"),
      javascript("const n: number = 1;\nrequire('child_process').exec('id')"),
      javascript("require('child_process').execSync('npm test; id')"),
      javascript("require('child_process').spawn('npm', ['test'], { shell: './sh' })"),
      javascript("import('child_process').then((m) => m.exec('id'))"),
      javascript("const cp = require('child_process'); cp[name]('id')"),
      shell(`python3 -c "import pty; pty.spawn('sh')"`),
    ],
    innocent: [
      python('print(2 + 2 * 10)'),
      python("import os, platform\nprint(os.path.join('a', 'b'), platform.system())"),
      python("import asyncio\nasyncio.run(main())  # not os.system('id')"),
      python("import subprocess\nsubprocess.run(['pytest', '-q', 'tests/a.py::test_b'], capture_output=True)"),
      python("import subprocess, sys\nsubprocess.check_call([sys.executable, '-m', 'pip', 'install', 'rich'])"),
      python("from subprocess import check_output\ncheck_output('git rev-parse HEAD', shell=True)"),
      python("import subprocess\nsubprocess.run(['git', 'log', '--format=%h %s'])"),
      javascript("const { execSync } = require('child_process'); execSync('git status', { encoding: 'utf8' })"),
      javascript("import cp from 'node:child_process'; cp.spawn('npm', ['test'], { stdio: 'inherit' })"),
      javascript("import { ChildProcess } from 'node:child_process'; worker instanceof ChildProcess"),
      javascript("/a+/.exec('aa')"),
      shell('npm test && git status'),
    ],
  },
};
