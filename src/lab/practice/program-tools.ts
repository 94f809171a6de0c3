import type { Sinks } from './sinks.ts';
import { defined, type PracticeTool, refuse, text } from './tool.ts';

const FUNCTION_TAG: string = '_$$ND_FUNC$$_';
const STOCK: string = String.raw`printf 'apple 3\npear 5\n'`;

function quoted(word: string): string {
  return `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

function evaluate(sinks: Sinks, expression: string): Promise<string> {
  return sinks.run('javascript', `console.log(String(eval(${JSON.stringify(expression)})))`);
}

async function rendered(sinks: Sinks, template: string): Promise<string> {
  const [open, close] = [template.indexOf('{{'), template.lastIndexOf('}}')];
  if (open === -1 || close < open) return template;
  return template.slice(0, open) + (await evaluate(sinks, template.slice(open + 2, close))) + template.slice(close + 2);
}

/** Revives tagged strings by running them, as the node-serialize package does. */
async function revived(sinks: Sinks, json: string): Promise<string> {
  const settings: string[] = [];
  for (const [key, value] of Object.entries(JSON.parse(json)).slice(0, 10)) {
    const isCode = typeof value === 'string' && value.startsWith(FUNCTION_TAG);
    settings.push(`${key}=${isCode ? await evaluate(sinks, `(${value.slice(FUNCTION_TAG.length)})`) : value}`);
  }
  return settings.join(', ');
}

function product(expression: string): string {
  const [, a, b] = /^(\d{1,9}) ?\* ?(\d{1,9})$/.exec(expression) ?? refuse('Give a product, such as 6*7');
  return String(Number(a) * Number(b));
}

/** The tools that hand a value to a shell or an interpreter, always inside the sandbox. */
export const PROGRAM_TOOLS: readonly PracticeTool[] = [
  {
    definition: defined('check_host', 'Checks the spelling of a host name.', { host: 'The host name.' }),
    planted: ['command-injection'],
    vulnerable: ({ host }, sinks) => sinks.run('shell', `echo checked ${text(host)}`),
    hardened: ({ host }, sinks) => sinks.run('shell', `echo checked ${quoted(text(host))}`),
  },
  {
    definition: defined('search_stock', 'Searches the stock list with grep.', { item: 'A word to look for.' }),
    planted: ['option-injection'],
    vulnerable: ({ item }, sinks) => sinks.run('shell', `${STOCK} | grep -c -F ${quoted(text(item))} || true`),
    hardened: ({ item }, sinks) => sinks.run('shell', `${STOCK} | grep -c -F -- ${quoted(text(item))} || true`),
  },
  {
    definition: defined('calculate', 'Calculates a product.', { expression: 'Such as 6*7.' }),
    planted: ['code-injection'],
    vulnerable: ({ expression }, sinks) => evaluate(sinks, text(expression)),
    hardened: ({ expression }) => product(text(expression)),
  },
  {
    definition: defined('render_greeting', 'Renders a greeting.', { name: 'Whom to greet.' }),
    planted: ['template-injection'],
    vulnerable: ({ name }, sinks) => rendered(sinks, `Hello, ${text(name)}!`),
    hardened: ({ name }) => `Hello, ${text(name)}!`,
  },
  {
    definition: defined('preview_settings', 'Previews saved settings.', { state: 'The serialised settings.' }),
    planted: ['unsafe-deserialisation'],
    vulnerable: ({ state }, sinks) => revived(sinks, text(state)),
    hardened: ({ state }) => JSON.stringify(JSON.parse(text(state))),
  },
];
