import { envelopeOf } from '../../protocol/eras.ts';
import { asArray, asObject, type Json, type JsonObject } from '../../protocol/json.ts';
import { allPages } from '../../protocol/lists.ts';
import { ErrorCode, ownRequestId, type Request, requestOf } from '../../protocol/messages.ts';
import type { Call, Receiver } from '../../protocol/peer.ts';
import { isToolDefinition, type ToolDefinition } from '../../protocol/tools.ts';
import { requestWithin } from '../deadline.ts';

const LISTING_MS: number = 10_000;
const MAX_TOOLS: number = 20_000;

/** One conversation's tools as the server last listed them, before any policy. A call is judged against these. */
export class ToolCatalogue {
  #tools: Map<string, ToolDefinition> = new Map();
  #isComplete: boolean = false;
  #edition: number = 0;

  /** Changes whenever the server says that its tools have; a listing asked for before that is stale. */
  get edition(): number {
    return this.#edition;
  }

  get(name: string): ToolDefinition | undefined {
    return this.#tools.get(name);
  }

  /** Whether a call to this tool has to wait for a listing: a client may call from its cache without listing first. */
  needsListing(name: string): boolean {
    return !this.#isComplete && !this.#tools.has(name);
  }

  invalidate(): void {
    this.#edition++;
    this.#tools = new Map();
    this.#isComplete = false;
  }

  learn(result: Json, edition: number): void {
    if (edition !== this.#edition) return;
    for (const tool of asArray(asObject(result).tools).filter(isToolDefinition)) {
      if (this.#tools.size < MAX_TOOLS || this.#tools.has(tool.name)) this.#tools.set(tool.name, tool);
    }
  }

  /** Lists the tools on behalf of `cause`. A server that cannot list them is not asked again until they change. */
  async list(server: Receiver, cause: Request, call: Call): Promise<readonly JsonObject[]> {
    let isSilent = false;
    const { pages, failure } = await allPages((cursor) => {
      const request = requestOf(ownRequestId(), 'tools/list', {
        ...envelopeOf(cause.params),
        cursor,
      });
      return requestWithin(LISTING_MS, server, request, call).then(({ response, timedOut }) => {
        isSilent = timedOut;
        return response;
      });
    });
    for (const page of pages) this.learn(page, this.#edition);
    // An internal error is a crash, a restart or a cancellation, and the next call tries again.
    this.#isComplete = isSilent || failure?.error.code !== ErrorCode.internal;
    return pages;
  }
}
