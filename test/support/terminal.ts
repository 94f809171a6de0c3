import { spawn } from 'node:child_process';
import { gatehouseScript } from './command.ts';

const IN_A_TERMINAL = 'import pty, sys; sys.exit(pty.spawn(sys.argv[1:]) >> 8)';

/** Runs a program in a pseudo-terminal, typing `answer` at each question, as a person would. */
export function inTerminal(words, answer, options) {
  const child = spawn('python3', ['-c', IN_A_TERMINAL, ...words], options);
  let output = '';
  let answered = 0;
  child.stdout.on('data', (text) => {
    output += text;
    for (; answered < output.split(/\? \[y/).length - 1; answered++) child.stdin.write(`${answer}\n`);
  });
  return new Promise((resolve) => child.on('close', (status) => resolve({ status, output })));
}

export function gatehouseInTerminal(args, { home, answer, env = {}, cwd }) {
  const variables = Object.entries(env).map((pair) => pair.join('='));
  return inTerminal(['env', ...variables, process.execPath, gatehouseScript, ...args], answer, {
    cwd,
    env: { ...process.env, GATEHOUSE_HOME: home },
  });
}
