import { describe, expect, onTestFinished, test } from 'vitest';

/** What every `Nonces` has to do. `openPair(capacity)` gives two handles on one new store, as two gateways would hold. */
export function noncesContract(name, openPair) {
  async function open(capacity = 100) {
    const pair = await openPair(capacity);
    onTestFinished(() => Promise.all(pair.map((nonces) => nonces.close())));
    return { pair, now: Date.now() };
  }

  describe(`${name} as a nonce store`, () => {
    test('of many who claim one nonce at once, through either handle, one is told that it is fresh', async () => {
      const { pair, now } = await open();
      const claims = await Promise.all(Array.from({ length: 20 }, (_, n) => pair[n % 2].claim('a', now + 60_000, now)));
      expect(claims.toSorted()).toEqual(['fresh', ...Array(19).fill('replayed')]);
    });

    test('a nonce is remembered until it expires, and no longer', async () => {
      const { pair, now } = await open();
      expect(await pair[0].claim('a', now + 60_000, now)).toBe('fresh');
      expect(await pair[1].claim('a', now + 120_000, now + 59_999)).toBe('replayed');
      expect(await pair[1].claim('a', now + 120_000, now + 60_000)).toBe('fresh');
    });

    test('a full store forgets nothing, and has room again once nonces expire', async () => {
      const { pair, now } = await open(2);
      const claims = [];
      for (const nonce of ['a', 'b', 'c', 'a']) claims.push(await pair[0].claim(nonce, now + 60_000, now));
      expect(claims).toEqual(['fresh', 'fresh', 'full', 'replayed']);
      expect(await pair[1].claim('c', now + 120_000, now + 60_000)).toBe('fresh');
    });
  });
}
