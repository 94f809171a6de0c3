import { expect, onTestFinished, test, vi } from 'vitest';
import { joined } from './pace.ts';

test('a few bytes are joined at once', () => {
  expect(joined([Buffer.from('a'), Buffer.from('b')])).toEqual(Buffer.from('ab'));
});

test('others are served while megabytes are joined', async () => {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now++);
  onTestFinished(() => clock.mockRestore());
  const pieces = Array.from({ length: 20 }, (_, index) => Buffer.alloc(65_536, index));
  const other = vi.fn();
  setImmediate(other);
  expect((await joined(pieces)).equals(Buffer.concat(pieces))).toBe(true);
  expect(other).toHaveBeenCalled();
});
