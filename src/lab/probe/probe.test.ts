import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { Probe } from './probe.ts';

function probeOf(serve) {
  const probe = new Probe({ kind: 'streams', name: 'scripted', serve });
  onTestFinished(() => probe.close());
  return probe;
}

const answering = (frame) => probeOf(({ stdin, stdout }) => stdin.once('data', () => stdout.write(`${frame}\n`)));

test('a frame sent while another trickles out does not land inside it', async () => {
  let sent;
  const probe = probeOf(({ stdin }) => {
    sent = text(stdin);
  });
  await Promise.all([probe.wire.trickle('"日本"'), probe.sendRaw('"next"')]);
  await probe.close();
  expect(await sent).toBe('"日本"\n"next"\n');
});

test.each([
  '{"jsonrpc":"1.0","id":1,"result":7}',
  '{"jsonrpc":"2.0","result":7}',
  '[{"jsonrpc":"2.0","id":1,"result":7}]',
])('a badly framed answer is still taken, and recorded as it came: %s', async (frame) => {
  const probe = answering(frame);
  expect((await probe.request('ping')).result).toBe(7);
  expect(probe.transcript.entries.at(-1)).toMatchObject({ from: 'server', text: frame });
});

test('an answer that is nested too deeply ends its request at once, naming the limit', async () => {
  const probe = answering(`{"jsonrpc":"2.0","id":1,"result":${'['.repeat(500)}${']'.repeat(500)}}`);
  expect((await probe.request('tools/list')).silence).toContain('nested deeper than the limit');
});
