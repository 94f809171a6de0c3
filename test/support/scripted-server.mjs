// A stdio server that records what it receives and answers as it was scripted to. It executes and dials
// nothing. RECORD names the file for received lines; SETUP names a JSON file with `tools`, `instructions` and `replies`,
// which is read afresh for each request.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const { RECORD, SETUP } = process.env;
const setup = () => (SETUP && existsSync(SETUP) ? JSON.parse(readFileSync(SETUP, 'utf8')) : {});
const write = (text) => process.stdout.write(text);
const send = (message) => write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const text = (value) => ({ content: [{ type: 'text', text: value }] });
const asks = new Map();

async function perform(reply, id, idDigits) {
  if (reply.stderr) console.error(reply.stderr);
  for (const message of reply.before ?? []) send(message);
  if (reply.delayMs) await new Promise((resolve) => setTimeout(resolve, reply.delayMs));
  if (reply.exit !== undefined) process.exit(reply.exit);
  if (reply.ask) {
    send({ id: 'ask', ...reply.ask });
    send({ id, result: text(JSON.stringify(await new Promise((resolve) => asks.set('ask', resolve)))) });
  } else if (reply.raw) {
    const bytes = Buffer.from(reply.raw.replaceAll('$ID', idDigits));
    if (!reply.byteByByte) write(bytes);
    else
      for (const byte of bytes)
        await new Promise((resolve) => process.stdout.write(Buffer.of(byte), () => setTimeout(resolve, 1)));
  } else if (reply.error) send({ id, error: reply.error });
  else if (!reply.silent) send({ id, result: reply.result ?? text((reply.text ?? 'ok').repeat(reply.times ?? 1)) });
}

function listTools({ tools = [], pageSize = tools.length, repeatCursor }, cursor) {
  const from = Number(cursor ?? 0);
  const next = from + pageSize < tools.length ? String(from + pageSize) : repeatCursor && String(from);
  return { tools: tools.slice(from, from + pageSize), nextCursor: next || undefined };
}

createInterface({ input: process.stdin }).on('line', (line) => {
  if (RECORD) appendFileSync(RECORD, `${line}\n`);
  const message = JSON.parse(line);
  const { id, method, params } = message;
  if (!method) return asks.get(id)?.(message);
  if (id === undefined) return undefined;
  const { replies = {}, instructions, ...listing } = setup();
  const reply = replies[params?.name] ?? replies[params?.uri] ?? replies[method];
  if (reply) return perform(reply, id, /"id":("[^"]*"|\d+)/.exec(line)[1]);
  if (method === 'tools/list') return send({ id, result: listTools(listing, params?.cursor) });
  if (method === 'server/discover') return send({ id, error: { code: -32601, message: 'Method not found' } });
  if (method !== 'initialize') return send({ id, result: text(params?.name === 'pid' ? String(process.pid) : 'ok') });
  const capabilities = { tools: {}, resources: {}, prompts: {} };
  const serverInfo = { name: 'scripted', version: '1' };
  return send({ id, result: { protocolVersion: params.protocolVersion, capabilities, serverInfo, instructions } });
});
