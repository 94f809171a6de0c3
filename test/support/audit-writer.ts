import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { finished } from 'node:stream/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { Redactor } from '../../src/rules/secret/redactor.ts';
import { openAuditLog } from '../../src/store/audit/open.ts';

// A gateway reduced to its log: records `count` events, ten at a time, and then ends in the way that `ending` names.
// With `stdin`, the last hundred wait for a line of input, and the end for the end of input.
const { location, name, count, ending = 'close' } = JSON.parse(process.argv[2]);
const log = await openAuditLog({ ...location, redactor: new Redactor(), warn: console.error });
const call = { server: name, method: 'tools/call', sender: 'client', principal: 'local', status: 'SUCCESS' };

for (let requestId = 1; requestId <= count; requestId++) {
  log.record({ ...call, id: randomUUID(), time: Date.now(), requestId });
  if (ending === 'stdin' && requestId === count - 100) await once(process.stdin, 'data');
  if (requestId % 10 !== 0) continue;
  const recorded = requestId;
  // Counted on this process's own timers, which stall with the log's when the machine is busy.
  setTimeout(() => console.log(recorded), 100);
  await delay(1);
}
if (ending === 'crash') throw new Error('a fault elsewhere in the gateway');
if (ending === 'stdin') await finished(process.stdin.resume());
await log.close();
