import { Redactor } from '../rules/secret/redactor.ts';
import type { Config, ServerSettings } from './config/config.ts';
import { secretsOf } from './config/secrets.ts';
import { guardMaker } from './guard/assemble.ts';
import type { Host } from './host.ts';
import { type Identity, openIdentity } from './identity/identity.ts';
import type { Journal } from './journal.ts';
import { openStores, type Stores } from './stores.ts';
import { connectorFor } from './upstream/connector.ts';
import { SANDBOX_SERVER } from './upstream/sandboxed.ts';
import type { UpstreamPlan } from './upstream/upstream.ts';

/** Everything that is made from one configuration. */
export interface Setup {
  readonly config: Config;
  readonly stores: Stores;
  readonly redactor: Redactor;
  readonly identity: Identity;
  readonly plans: ReadonlyMap<string, UpstreamPlan>;
  /** Also closes what earlier configurations left for the calls that began under them. */
  close(): Promise<void>;
}

function storesKey({ redis, pins, sequences, history, flow, volume }: Config): string {
  return JSON.stringify([redis, pins, sequences, history, flow, volume]);
}

function connectionKey({ tools, rules, toolSettings, profile, timeoutSeconds, ...connection }: ServerSettings): string {
  return JSON.stringify(connection);
}

function enabledServers({ servers, sandbox }: Config, { servesOneClient }: Host): [string, ServerSettings][] {
  const builtIn: Config['servers'] = sandbox?.enabled && !servesOneClient ? { [SANDBOX_SERVER]: {} } : {};
  return Object.entries({ ...builtIn, ...servers }).filter(([, { disabled }]) => !disabled);
}

/** Makes all that a configuration needs, or throws having changed nothing. What `previous` already has is kept. */
export async function setUp(config: Config, host: Host, journal: Journal, previous?: Setup): Promise<Setup> {
  const made: { close(): Promise<void> }[] = [];
  const closeMade = async (): Promise<void> => void (await Promise.all(made.map((part) => part.close())));
  try {
    const keepsStores = previous && !config.pins?.lockFile && storesKey(previous.config) === storesKey(config);
    const stores = keepsStores ? previous.stores : await openStores(config, host.home, host.warn);
    if (!keepsStores) made.push(stores);
    const servers = enabledServers(config, host);
    const onSecret = (secret: string): void => {
      for (const known of [redactor, journal.redactor]) known.learn(secret);
    };
    const identity = await openIdentity(
      { ...config, servers: Object.fromEntries(servers) },
      { home: host.home, audit: journal, warn: host.warn, onSecret },
    );
    made.push(identity);
    const secrets = [...secretsOf(config, host.env), ...identity.secrets.map((value) => ({ value }))];
    const redactor = new Redactor({
      known: secrets.map(({ value }) => value),
      hideInternalHosts: config.hideInternalHosts,
    });
    for (const { value } of secrets) journal.redactor.learn(value);
    const makeGuard = await guardMaker(config, {
      home: host.home,
      stores,
      journal,
      redactor,
      secrets,
      identityStages: identity.stages,
    });

    const plans = new Map<string, UpstreamPlan>();
    for (const [name, settings] of servers) {
      const key = connectionKey(settings) + JSON.stringify(name === SANDBOX_SERVER && config.sandbox);
      const earlier = previous?.plans.get(name);
      const isKept = earlier?.connectionKey === key && earlier.connector.release;
      const connector = isKept
        ? earlier.connector
        : await connectorFor(name, settings, {
            ...{ config, host, redactor },
            httpOptions: {
              ...identity.linkOptions(name),
              onHandshake: (group): void => journal.noteHandshake(name, 'server', group),
            },
            onFault: (fault): void => journal.noteBadFrame(name, 'server', fault),
          });
      const capabilities = settings.capabilities ?? identity.certifiedCapabilities(name);
      plans.set(name, {
        settings: { ...settings, capabilities },
        connector: { ...connector, open: identity.onlyIfAttested(name, connector.open) },
        makeGuard,
        connectionKey: key,
      });
    }
    if (previous) made.push(previous);
    return { config, stores, redactor, identity, plans, close: closeMade };
  } catch (error) {
    await closeMade();
    throw error;
  }
}
