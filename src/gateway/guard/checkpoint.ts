import type { Crossing } from '../../policy/crossing.ts';
import type { PolicyEngine } from '../../policy/engine.ts';
import { type Awaitable, andThen, type Objection } from '../../policy/stage.ts';
import { embeddedAsks, withAskParams } from '../../protocol/asks.ts';
import { asObject, type Json } from '../../protocol/json.ts';
import type { Exchange } from './recorder.ts';

export type Stop = { readonly cause: Objection; readonly stopped: Crossing };
export type Passage = { readonly body: Json | undefined } | Stop;

/** Lets a judged message go on, once the stages have remembered it. */
export function admit(
  engine: PolicyEngine,
  crossing: Crossing,
  body: Json | undefined,
  objections: readonly Objection[],
): Awaitable<Passage> {
  return andThen(engine.remember(crossing, objections), (cause) => (cause ? { cause, stopped: crossing } : { body }));
}

function judgeOne(engine: PolicyEngine, crossing: Crossing, exchange: Exchange): Awaitable<Passage> {
  return andThen(engine.judge(crossing), (decision) => {
    if (decision.objections.length > 0) exchange.objections = [...exchange.objections, ...decision.objections];
    if (decision.outcome !== 'pass') return { cause: decision.cause, stopped: crossing };
    return admit(engine, crossing, decision.body, decision.objections);
  });
}

/** An ask inside a result, a task or an error is judged as the request that it amounts to. One refusal stops all. */
async function judgeWithAsks(engine: PolicyEngine, carrier: Crossing, exchange: Exchange): Promise<Passage> {
  const asks = embeddedAsks(carrier.body);
  const judged: (Json | undefined)[] = [];
  for (const { method, params } of asks) {
    const passage = await judgeOne(engine, { ...carrier, kind: 'request', method, body: params }, exchange);
    if ('cause' in passage) return passage;
    judged.push(passage.body);
  }
  const hollow = withAskParams(
    asObject(carrier.body),
    asks.map(() => undefined),
  );
  const passage = await judgeOne(engine, { ...carrier, body: hollow }, exchange);
  return 'cause' in passage ? passage : { body: withAskParams(asObject(passage.body), judged) };
}

/** Puts one message through policy, adding what was said to its exchange. */
export function cross(engine: PolicyEngine, crossing: Crossing, exchange: Exchange): Awaitable<Passage> {
  const carriesAsks = crossing.sender === 'server' && embeddedAsks(crossing.body).length > 0;
  return carriesAsks ? judgeWithAsks(engine, crossing, exchange) : judgeOne(engine, crossing, exchange);
}
