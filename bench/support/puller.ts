import { connectHttp, readText } from './clients.ts';

// A process of its own, so that parsing these results does not delay the client whose latency is being measured.
const client = await connectHttp(Number(process.argv[2]));
for (;;) {
  await readText(client, 10_000_000);
  process.send?.('pulled');
}
