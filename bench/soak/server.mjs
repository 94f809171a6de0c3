// The upstream of the soak, in the era that argv names. `echo` answers with the server's name, its pid and the text that
// it was given, now and then late, so that answers overtake each other. One process in four ignores the end of
// its input, and lives until the gateway signals it.
import { createInterface } from 'node:readline';

const [name, era] = process.argv.slice(2);
const complete = era === 'modern' ? { resultType: 'complete' } : {};
const hints = era === 'modern' ? { ...complete, ttlMs: 0, cacheScope: 'private' } : {};
const capabilities = { tools: {} };
const inputSchema = { type: 'object', properties: { text: { type: 'string' } } };
let isGreeted = era === 'modern';
let calls = 0;

const OPENINGS = {
  legacy: {
    initialize({ protocolVersion }) {
      isGreeted = true;
      return { protocolVersion, capabilities, serverInfo: { name, version: '1' } };
    },
  },
  modern: { 'server/discover': () => ({ supportedVersions: ['2026-07-28'], capabilities, ...hints }) },
};
const WORK = {
  'tools/list': () => ({ tools: [{ name: 'echo', description: 'Returns its text.', inputSchema }], ...hints }),
  'tools/call': ({ arguments: { text } }) => ({
    content: [{ type: 'text', text: `${name} ${process.pid} ${text}` }],
    ...complete,
  }),
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const handler = OPENINGS[era][method] ?? (isGreeted && WORK[method]);
  const answer = handler ? { result: handler(params) } : { error: { code: -32601, message: 'Method not found' } };
  const send = () => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...answer })}\n`);
  if (++calls % 16 === 0) setTimeout(send, 2);
  else send();
});
if (process.pid % 4 === 0) setTimeout(() => {}, 3_600_000);
