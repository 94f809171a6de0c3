import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { temporaryFolder } from '../../test/support/command.ts';
import { revocationsContract } from './revocations.contract.ts';
import { FileRevocations } from './revocations.ts';

revocationsContract('The journal', () => {
  const home = temporaryFolder();
  return [new FileRevocations(home), new FileRevocations(home)];
});

test('a line still being written is waited for, and a damaged one fails closed', async () => {
  const home = temporaryFolder();
  const revocations = new FileRevocations(home);
  appendFileSync(join(home, 'revocations.jsonl'), '{"version":1,"kind":"cal');
  expect(revocations.current().size).toBe(0);
  appendFileSync(join(home, 'revocations.jsonl'), '\n');
  await vi.waitFor(() => expect(() => revocations.current()).toThrow(/line 1 of .* is damaged/));
  expect(() => revocations.current()).toThrow(/damaged/);
});
