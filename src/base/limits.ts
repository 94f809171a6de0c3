export interface WireLimits {
  /** Bytes in one frame: a line on stdio, a body or an event on HTTP. */
  readonly maxFrameBytes: number;
  /** Arrays and objects inside one another. */
  readonly maxDepth: number;
  /** Unanswered requests from one peer, and members of one batch. */
  readonly maxOpenRequests: number;
  /** The time for one step of work on a large message. */
  readonly judgeSeconds?: number;
}

export const DEFAULT_LIMITS: WireLimits = { maxFrameBytes: 32 * 1024 * 1024, maxDepth: 128, maxOpenRequests: 1024 };
