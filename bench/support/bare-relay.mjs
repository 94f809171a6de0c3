// The baseline: parses each line and writes it on, inspecting nothing. With `--port N` first, the same over HTTP.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const args = process.argv.slice(2);
const port = args[0] === '--port' ? Number(args.splice(0, 2)[1]) : undefined;
const child = spawn(args[0], args.slice(1), { stdio: ['pipe', 'pipe', 'inherit'] });
const eachMessage = (input, take) => createInterface({ input }).on('line', (line) => take(JSON.parse(line)));
const toChild = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);

if (port === undefined) {
  eachMessage(process.stdin, toChild).on('close', () => child.stdin.end());
  eachMessage(child.stdout, (message) => process.stdout.write(`${JSON.stringify(message)}\n`));
} else {
  const waiting = new Map();
  eachMessage(child.stdout, (message) => {
    waiting.get(message.id).writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(message));
    waiting.delete(message.id);
  });
  const { createServer } = await import('node:http');
  createServer(async (request, response) => {
    const message = JSON.parse(Buffer.concat(await request.toArray()));
    if (message.id === undefined) response.writeHead(202).end();
    else waiting.set(message.id, response);
    toChild(message);
  }).listen(port, '127.0.0.1');
}
