import { spawn } from 'node:child_process';
import { gatehouseScript } from './command.ts';

const IN_A_TERMINAL = 'import pty, sys; sys.exit(pty.spawn(sys.argv[1:]) >> 8)';

/** Runs the built command in a pseudo-terminal, typing `answer` at each question, as a person would. */
export function gatehouseInTerminal(args, { home, answer, env = {}, cwd }) {
  const variables = Object.entries(env).map((pair) => pair.join('='));
  const child = spawn(
    'python3',
    ['-c', IN_A_TERMINAL, 'env', ...variables, process.execPath, gatehouseScript, ...args],
    {
      cwd,
      env: { ...process.env, GATEHOUSE_HOME: home },
    },
  );
  let output = '';
  let answered = 0;
  child.stdout.on('data', (text) => {
    output += text;
    for (; answered < output.split(/\? \[y/).length - 1; answered++) child.stdin.write(`${answer}\n`);
  });
  return new Promise((resolve) => child.on('close', (status) => resolve({ status, output })));
}
