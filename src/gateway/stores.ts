import type { ApprovalStore } from '../policy/approval-store.ts';
import type { PinStore } from '../policy/pins/pin-store.ts';
import type { SeenSecretStore } from '../policy/secret-ledger.ts';
import { SqliteApprovals } from '../store/approvals.ts';
import { readLockFile, withLockedPins } from '../store/lock-file.ts';
import { openPinStore } from '../store/pins.ts';
import { SqliteSeenSecrets } from '../store/seen-secrets.ts';
import type { Config } from './config/config.ts';
import { type History, openHistory } from './history.ts';

/** What policy remembers between messages. Each store connects when it is first needed. */
export interface Stores {
  readonly pins: PinStore;
  readonly approvals: ApprovalStore;
  readonly seenSecrets: SeenSecretStore;
  readonly history: History;
  close(): Promise<void>;
}

export async function openStores(config: Config, home: string, warn: (message: string) => void): Promise<Stores> {
  const lockFile = config.pins?.lockFile;
  const locked = lockFile === undefined ? undefined : await readLockFile(lockFile);
  const pins = await openPinStore(home, config.pins?.postgres ?? config.audit?.postgres);
  const approvals = new SqliteApprovals(home);
  const seenSecrets = new SqliteSeenSecrets(home);
  const history = await openHistory({ home, settings: config, redis: config.redis, warn });
  return {
    pins: locked ? withLockedPins(pins, locked) : pins,
    approvals,
    seenSecrets,
    history,
    close: async (): Promise<void> =>
      void (await Promise.all([pins, approvals, seenSecrets, history].map((store) => store.close()))),
  };
}
