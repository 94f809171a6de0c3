import { TaskOrigins } from '../../policy/stages/tasks.ts';
import type { Json } from '../../protocol/json.ts';
import type { Peer, Receiver } from '../../protocol/peer.ts';
import type { Principal } from '../../protocol/principal.ts';
import { EraBridge } from '../bridge/era-bridge.ts';
import type { ServerSettings } from '../config/config.ts';
import type { GuardMaker } from '../guard/assemble.ts';
import type { Guard } from '../guard/guard.ts';
import { GuardedPeer } from '../guard/guarded-peer.ts';
import type { Host } from '../host.ts';
import type { Connector } from './connector.ts';
import { LinkPool, type PoolSettings } from './link-pool.ts';
import { SupervisedPeer } from './supervised-peer.ts';

const DEFAULT_IDLE_SECONDS: number = 600;
const DEFAULT_MAX_CONNECTIONS: number = 32;

/** One server under one configuration. */
export interface UpstreamPlan {
  readonly settings: ServerSettings;
  readonly connector: Connector;
  readonly makeGuard: GuardMaker;
  /** Differs between two plans exactly when connections made under the first must be replaced. */
  readonly connectionKey: string;
}

export interface ServerHealth {
  readonly name: string;
  readonly connections: number;
  /** How its last connection ended, if none has worked since. */
  readonly failure?: string;
}

/** A configured server. It outlives reloads, and so do its conversations and, unless its address changes, its processes. */
export class Upstream {
  readonly name: string;
  readonly #host: Host;
  readonly #tasks: TaskOrigins = new TaskOrigins();
  readonly #pool: LinkPool;
  readonly #conversations: Map<GuardedPeer, Principal> = new Map();
  readonly #releases: Set<() => Promise<void>> = new Set();
  #plan: UpstreamPlan;
  #guard: Guard;

  constructor(name: string, plan: UpstreamPlan, host: Host) {
    this.name = name;
    this.#host = host;
    this.#plan = plan;
    this.#guard = plan.makeGuard(name, plan.settings, this.#tasks);
    this.#pool = new LinkPool(this.#poolSettings(plan));
  }

  get plan(): UpstreamPlan {
    return this.#plan;
  }

  get health(): ServerHealth {
    return { name: this.name, connections: this.#pool.size, failure: this.#pool.lastFailure };
  }

  adopt(plan: UpstreamPlan): void {
    const hasMoved = plan.connectionKey !== this.#plan.connectionKey;
    this.#plan = plan;
    this.#guard = plan.makeGuard(this.name, plan.settings, this.#tasks);
    this.#pool.settings = this.#poolSettings(plan);
    if (hasMoved) this.#pool.releaseAll();
  }

  /** For a server that a reload has removed: open calls finish, and no more are made. */
  retire(): void {
    const open = (): never => {
      throw new Error('it is no longer in the configuration');
    };
    this.#plan = { ...this.#plan, connectionKey: '' };
    this.#pool.settings = { ...this.#pool.settings, open };
    this.#pool.releaseAll();
  }

  /** One caller's conversation: policy, over the era bridge, over a supervised connection. */
  open(client: Receiver, principal: Principal): Peer {
    const { servesOneClient = false } = this.#host;
    const supervised = (receiver: Receiver): Peer => {
      const peer = new SupervisedPeer(this.#pool, receiver);
      if (servesOneClient) peer.connectNow();
      return peer;
    };
    const bridged = (receiver: Receiver): Peer =>
      new EraBridge(supervised, receiver, this.#plan.settings.bridge ?? !servesOneClient);
    const guarded = new GuardedPeer(() => this.#guard, bridged, client, principal);
    this.#conversations.set(guarded, principal);
    return {
      request: guarded.request.bind(guarded),
      notify: guarded.notify.bind(guarded),
      congestion: guarded.congestion.bind(guarded),
      close: (): Promise<void> => guarded.close().finally(() => this.#conversations.delete(guarded)),
    };
  }

  /** A tool's input schema as this caller was shown it, for the header rules. */
  schemaOf(tool: string, principal: Principal): Json | undefined {
    for (const [conversation, { id }] of this.#conversations) {
      const schema = id === principal.id ? conversation.definitionOf(tool)?.inputSchema : undefined;
      if (schema !== undefined) return schema;
    }
    return undefined;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#conversations.keys()].map((conversation) => conversation.close()));
    await Promise.all([...this.#releases].map((release) => release()));
  }

  #poolSettings({ settings, connector }: UpstreamPlan): PoolSettings {
    if (connector.release) this.#releases.add(connector.release);
    return {
      name: this.name,
      open: connector.open,
      maxConnections: settings.maxConnections ?? DEFAULT_MAX_CONNECTIONS,
      idleMs: this.#host.servesOneClient ? undefined : (settings.idleSeconds ?? DEFAULT_IDLE_SECONDS) * 1000,
      onEnded: (reason: string): void => this.#host.onServerEnded?.(this.name, reason),
    };
  }
}
