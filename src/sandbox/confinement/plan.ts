import type { Environment, Host } from '../host.ts';
import type { Endpoint } from './hosts.ts';

export interface Command {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Environment;
  readonly cwd?: string;
}

/** Everything that a confined server may reach. Paths are absolute and exist. */
export interface Grants {
  readonly read: readonly string[];
  readonly write: readonly string[];
  /** Out of sight even inside a granted path. */
  readonly hidden: readonly string[];
  /** Our own files for the server, readable even though they lie in the state folder. */
  readonly supplied: readonly string[];
  readonly endpoints: readonly Endpoint[];
}

/** Turns commands into confined ones, for as long as it is not released. */
export interface Cell {
  confined(command: Command): Command;
  release(): void;
}

/** `folder` is private, empty, and removed after the release. Throws `UserError` where it cannot confine. */
export type OpenCell = (grants: Grants, folder: string, host: Host) => Promise<Cell>;
