import type { Pin, PinStore, Version } from '../policy/pins/pin-store.ts';

/**
 * Lets a server whose definitions are unchanged be used while the database is away, by the pins that were last read.
 * Anything new or changed has to be written, and so is still refused.
 */
export function withLastKnownPins(store: PinStore): PinStore {
  const lastKnown = new Map<string, readonly Pin[]>();

  async function list(server?: string): Promise<readonly Pin[]> {
    if (server === undefined) return store.list();
    try {
      const pins = await store.list(server);
      lastKnown.set(server, pins);
      return pins;
    } catch (error) {
      const pins = lastKnown.get(server);
      if (!pins) throw error;
      return pins;
    }
  }

  return {
    list,
    async pinFirst(server: string, versions: ReadonlyMap<string, Version>): Promise<void> {
      await store.pinFirst(server, versions);
      await list(server);
    },
    hold: store.hold.bind(store),
    approve: store.approve.bind(store),
    deny: store.deny.bind(store),
  };
}
