import type { Link, Open } from '../../protocol/peer.ts';

/** A conversation that holds one of a server's connections. */
export interface Holder {
  readonly isBusy: boolean;
  readonly lastUsed: number;
  /** Gives the connection up once its open calls have ended; the next call gets a new one. */
  release(): void;
}

export interface PoolSettings {
  readonly name: string;
  readonly open: Open<Link>;
  readonly maxConnections: number;
  /** Absent: a connection is kept for as long as its conversation lasts. */
  readonly idleMs?: number;
  onEnded(reason: string): void;
}

/** The connections to one server. Each conversation has its own, so no state is shared, and their number is bounded. */
export class LinkPool {
  settings: PoolSettings;
  /** How the last connection ended, until one works again. */
  lastFailure: string | undefined;
  readonly #holders: Set<Holder> = new Set();

  constructor(settings: PoolSettings) {
    this.settings = settings;
  }

  get size(): number {
    return this.#holders.size;
  }

  /** Makes room, at the cost of the connection that has lain unused longest. False when all are busy. */
  admit(holder: Holder): boolean {
    if (this.#holders.size >= this.settings.maxConnections) {
      const [oldest] = [...this.#holders].filter(({ isBusy }) => !isBusy).sort((a, b) => a.lastUsed - b.lastUsed);
      if (!oldest) return false;
      oldest.release();
    }
    this.#holders.add(holder);
    return true;
  }

  leave(holder: Holder): void {
    this.#holders.delete(holder);
  }

  /** For when the server's address or command has changed. */
  releaseAll(): void {
    for (const holder of [...this.#holders]) holder.release();
  }
}
