export interface AuditSettings {
  /** The SQLite file; `audit.db` in the state folder by default. */
  readonly path?: string;
  /** A URL that moves the log to PostgreSQL. Needs `key`. */
  readonly postgres?: string;
  /** The key of the hash chain. Without it, a random one is kept beside the SQLite file. */
  readonly key?: string;
  /** The gateway refuses traffic during an outage, and does not start during one. */
  readonly required?: boolean;
  readonly retentionDays?: number;
  /** `false` leaves arguments and excerpts out. */
  readonly arguments?: boolean;
}

/** Which log is meant. */
export interface AuditLocation {
  readonly home: string;
  readonly settings?: AuditSettings;
}

export const SHORTEST_KEY: number = 32;
