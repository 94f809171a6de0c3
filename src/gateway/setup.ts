import { Redactor } from '../rules/secret/redactor.ts';
import type { Config } from './config/config.ts';
import { secretsOf } from './config/secrets.ts';
import { guardMaker } from './guard/assemble.ts';
import type { Host } from './host.ts';
import { type Identity, openIdentity } from './identity/identity.ts';
import type { Journal } from './journal.ts';
import { canKeepStores, openStores, type Stores } from './stores.ts';
import { enabledServers, planUpstreams } from './upstream/plans.ts';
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

/** Makes all that a configuration needs, or throws having changed nothing. What `previous` already has is kept. */
export async function setUp(config: Config, host: Host, journal: Journal, previous?: Setup): Promise<Setup> {
  const { home, warn } = host;
  const made: { close(): Promise<void> }[] = [];
  const close = async (): Promise<void> => void (await Promise.all(made.map((part) => part.close())));
  try {
    const keepsStores = previous && canKeepStores(previous.config, config);
    const shared = previous?.config.redis === config.redis ? previous?.stores : undefined;
    const stores = keepsStores ? previous.stores : await openStores(config, home, warn, shared);
    if (!keepsStores) made.push(stores);

    const onSecret = (secret: string): void => {
      for (const each of [redactor, journal.redactor]) each.learn(secret);
    };
    const servers = enabledServers(config, host);
    const identity = await openIdentity({ ...config, servers }, { home, audit: journal, warn, stores, onSecret });
    made.push(identity);
    const secrets = [...secretsOf(config, host.env), ...identity.secrets.map((value) => ({ value }))];
    const known = secrets.map(({ value }) => value);
    const redactor = new Redactor({ known, hideInternalHosts: config.hideInternalHosts });
    for (const value of known) journal.redactor.learn(value);

    const identityStages = identity.stages;
    const makeGuard = await guardMaker(config, { home, stores, journal, redactor, secrets, identityStages });
    const plans = await planUpstreams({ config, host, journal, redactor, identity, makeGuard }, previous?.plans);
    if (previous) made.push(previous);
    return { config, stores, redactor, identity, plans, close };
  } catch (error) {
    await close();
    throw error;
  }
}
