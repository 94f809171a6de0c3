// The upstream of the benchmarks. `read` returns `size` characters of the file in argv, from a new place each time, so
// that no cache can make a number. `echo` returns its `text`, and `pid` this process's id.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

let prose;
let from = 0;

function read({ size }) {
  prose ??= readFileSync(process.argv[2], 'utf8');
  from = (from + 7919) % (prose.length - size);
  return prose.slice(from, from + size);
}

const TOOLS = { read, echo: ({ text }) => text, pid: () => String(process.pid) };
const inputSchema = { type: 'object', properties: { size: { type: 'integer' }, text: { type: 'string' } } };

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'text', version: '1' },
  }),
  'tools/list': () => ({
    tools: Object.keys(TOOLS).map((name) => ({ name, description: 'Returns some text.', inputSchema })),
  }),
  'tools/call': ({ name, arguments: args }) => ({ content: [{ type: 'text', text: TOOLS[name](args) }] }),
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const answer = METHODS[method]
    ? { result: METHODS[method](params) }
    : { error: { code: -32601, message: 'Method not found' } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...answer })}\n`);
});
