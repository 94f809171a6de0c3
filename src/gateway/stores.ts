import type { PinStore } from '../policy/pins/pin-store.ts';
import { withLastKnownPins } from '../store/last-known-pins.ts';
import { readLockFile, withLockedPins } from '../store/lock-file.ts';
import { openPinStore } from '../store/pins.ts';
import type { Config } from './config/config.ts';
import { type History, openHistory } from './history.ts';
import { openSharedState, type SharedState } from './shared-state.ts';

/** What policy remembers between messages. Each store connects when it is first needed. */
export interface Stores extends SharedState {
  readonly pins: PinStore;
  readonly history: History;
}

/** `borrowed` takes the place of a new shared state, and is left for its owner to close. */
export async function openStores(
  config: Config,
  home: string,
  warn: (message: string) => void,
  borrowed?: SharedState,
): Promise<Stores> {
  const { redis } = config;
  const lockFile = config.pins?.lockFile;
  const locked = lockFile === undefined ? undefined : await readLockFile(lockFile);
  const shared = borrowed ?? (await openSharedState({ home, redis, warn }));
  const history = await openHistory({ home, settings: config, redis, warn });
  const postgres = config.pins?.postgres ?? config.audit?.postgres;
  const stored = await openPinStore(home, postgres);
  const pins = postgres ? withLastKnownPins(stored) : stored;
  const owned = borrowed ? [history, stored] : [shared, history, stored];
  return {
    ...shared,
    pins: locked ? withLockedPins(pins, locked) : pins,
    history,
    close: async (): Promise<void> => void (await Promise.all(owned.map((store) => store.close()))),
  };
}

/** Whether stores that were opened for one configuration can serve the next. A lock file may itself have changed. */
export function canKeepStores(before: Config, after: Config): boolean {
  const key = ({ redis, pins, sequences, history, flow, volume }: Config): string =>
    JSON.stringify([redis, pins, sequences, history, flow, volume]);
  return !after.pins?.lockFile && key(before) === key(after);
}
