import { describe, expect, test } from 'vitest';

/** What every `Postures` has to do. `openPair()` gives two handles on one new store, as two processes would hold. */
export function posturesContract(name, openPair) {
  describe(`${name} as a posture store`, () => {
    test('a report replaces the one before, for that device alone, whatever its id', async () => {
      const [one, other] = await openPair();
      const device = '../é日本🎉 *';
      expect(await other.get(device)).toBeUndefined();
      await one.put(device, { posture: { managed: true, disk: 'encrypted' }, time: 1 });
      await other.put(device, { posture: { managed: false }, time: 2 });
      expect(await one.get(device)).toEqual({ posture: { managed: false }, time: 2 });
      expect(await one.get('*')).toBeUndefined();
    });
  });
}
