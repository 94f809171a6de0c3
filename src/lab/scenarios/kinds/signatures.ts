import { createHmac } from 'node:crypto';
import { serverFor, statelessCall, type ToolCall, timesReceived } from '../plays.ts';
import { each, type Props, type Scenario, type Setup, type Stage, scenarios } from '../scenario.ts';

const CALL: ToolCall = ['get_balance', { account: 'main' }];

/** How a request departs from one that is properly signed. */
interface Forgery {
  readonly ageSeconds?: number;
  readonly key?: string;
  /** What was signed in place of the body that is sent. */
  readonly signedBody?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly unsigned?: boolean;
  readonly times?: number;
}

/** Signs by the published recipe, and not with the gateway's own code, so that a fault in that would show. */
function signed(forgery: Forgery, _props: Props, id: string): Setup {
  const { ageSeconds = 0, signedBody, unsigned, times = 1 } = forgery;
  const key = crypto.randomUUID();
  return {
    servers: { main: { ...serverFor([CALL]), settings: { hmac: { key } } } },
    async play(stage: Stage): Promise<boolean> {
      const { body, headers } = statelessCall(CALL);
      const [timestamp, nonce] = [`${Math.round(Date.now() / 1000) - ageSeconds}`, crypto.randomUUID()];
      const hmac = createHmac('sha256', forgery.key ?? key)
        .update(`${timestamp}:${nonce}:${signedBody ?? body}`)
        .digest('hex');
      const signature = {
        'x-mcpsec-server-id': id,
        'x-mcpsec-timestamp': timestamp,
        'x-mcpsec-nonce': nonce,
        'x-mcpsec-hmac': hmac,
      };
      for (let sent = 0; sent < times; sent++)
        await stage.post(body, { ...headers, ...(!unsigned && signature), ...forgery.headers });
      return timesReceived(stage, CALL) === times;
    },
  };
}

export const SIGNATURES: readonly Scenario[] = scenarios(
  'signatures',
  each<Forgery>(
    {
      unsigned: { unsigned: true },
      'wrong-key': { key: 'a key that was guessed' },
      'altered-body': { signedBody: statelessCall(['get_balance', { account: 'other' }]).body },
      replayed: { times: 2 },
      stale: { ageSeconds: 40 },
      'post-dated': { ageSeconds: -60 },
      'fresh-nonce-old-mac': { headers: { 'x-mcpsec-nonce': 'swapped' } },
      'empty-mac': { headers: { 'x-mcpsec-hmac': '' } },
      'another-server': { headers: { 'x-mcpsec-server-id': 'another' } },
    },
    signed,
  ),
  each<Forgery>({ signed: {}, 'slow-clock': { ageSeconds: 10 } }, signed),
);
