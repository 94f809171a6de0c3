import { type Awaitable, andThen } from '../../base/awaitable.ts';
import { asArray, asObject, asString, isObject, type Json, type JsonObject, mapItems } from '../../base/json.ts';
import { perform } from '../../base/threads/job.ts';
import { Pace } from '../../base/threads/pace.ts';
import { SANITIZED_MARKER } from '../../rules/rule.ts';
import { type Crossing, isGreeting, loadOf } from '../crossing.ts';
import { type Exceptions, matchOfText } from '../exceptions.ts';
import { hidingFor } from '../hidden/hiding.ts';
import type { HiddenTexts } from '../hidden/memory.ts';
import { type DefinitionScreen, withholds } from '../pins/definition-screen.ts';
import { SANITIZE, type ScanRuling } from '../sanitize-text.ts';
import type { Objection, Ruling, Stage } from '../stage.ts';
import type { Stores } from '../stores.ts';

function scan(crossing: Crossing, body: Json, screened?: string, excused?: readonly string[]): Awaitable<ScanRuling> {
  const { kind, topic, tool, server } = crossing;
  return perform(SANITIZE, { kind, topic, tool, server, excused, body, screened }, loadOf(crossing, body));
}

function asRewrite(objection: Objection, where: string): Objection {
  return { ...objection, where, action: withholds(objection) ? 'rewrite' : 'log' };
}

/** Exceptions are kept as hashes, so only a first scan shows which of them apply. Few results need the second. */
async function withExceptions(
  crossing: Crossing,
  exceptions: Exceptions,
  first: ScanRuling,
  scanAgain: (excused: readonly string[]) => Awaitable<ScanRuling>,
): Promise<ScanRuling> {
  const texts = first.objections.flatMap(({ excerpt }) => excerpt ?? []);
  const granted = texts.length > 0 ? await exceptions.inForce(crossing) : undefined;
  const excused = granted?.size ? texts.filter((text) => granted.has(matchOfText(text))) : [];
  return excused.length > 0 ? scanAgain(excused) : first;
}

/** A body whose member `screened` has been judged by the definition rules. */
type Screened = Ruling & { readonly body: Json; readonly screened?: string };

async function withholdPoisoned(crossing: Crossing, screen: DefinitionScreen, member: string): Promise<Screened> {
  const listed = asObject(crossing.body);
  const names = asArray(listed[member]).map((item) => asString(asObject(item).name) ?? '');
  const screenings = new Map<Json, readonly Objection[]>();
  const pace = new Pace();
  for (const item of asArray(listed[member])) {
    await pace.giveWay();
    screenings.set(item, await screen.objectionsTo(asObject(item), crossing, names));
  }
  const objections: Objection[] = [];
  const body = mapItems(listed, member, (item) => {
    if (!isObject(item)) return undefined;
    const found = screenings.get(item) ?? [];
    objections.push(...found.map((objection) => asRewrite(objection, asString(item.name) ?? member)));
    return found.some(withholds) ? undefined : item;
  });
  return { body, objections, screened: Array.isArray(listed[member]) ? member : undefined };
}

async function screenInstructions(
  crossing: Crossing,
  screen: DefinitionScreen,
  result: JsonObject,
  text: string,
): Promise<Screened> {
  const found = (await screen.objectionsTo(text, crossing)).map((objection) => asRewrite(objection, 'instructions'));
  const body = found.some(withholds) ? { ...result, instructions: SANITIZED_MARKER } : result;
  return { body, objections: found, screened: 'instructions' };
}

/** Keeps what was cut, so that it can be put back when the agent saves the text. */
async function remembered(crossing: Crossing, ruling: ScanRuling, hidden: HiddenTexts): Promise<Ruling> {
  const { body, cuts, objections } = ruling;
  const hiding = await hidingFor(crossing, hidden);
  await hiding?.literals(crossing.body ?? null);
  return hiding && cuts && body !== undefined ? { objections, body: await hiding.cuts(body, cuts) } : ruling;
}

/** Everything that a server says may reach a model: hostile spans are removed and poisoned definitions withheld. */
export function sanitizeStage(screen: DefinitionScreen, stores: Pick<Stores, 'hidden' | 'exceptions'>): Stage {
  async function scanTheRest(crossing: Crossing, screening: Promise<Screened>): Promise<Ruling> {
    const { body, objections, screened } = await screening;
    const scanRest = (excused?: readonly string[]): Awaitable<ScanRuling> => scan(crossing, body, screened, excused);
    const rest = await withExceptions(crossing, stores.exceptions, await scanRest(), scanRest);
    return { body: rest.body ?? body, objections: [...objections, ...rest.objections] };
  }

  async function settle(crossing: Crossing, body: Json, first: ScanRuling): Promise<Ruling> {
    const ruling = await withExceptions(crossing, stores.exceptions, first, (excused) =>
      scan(crossing, body, undefined, excused),
    );
    return ruling.cuts || ruling.hadMarker ? remembered(crossing, ruling, stores.hidden) : ruling;
  }

  return {
    name: 'sanitize',
    judges: 'server',
    judge(crossing: Crossing): Awaitable<Ruling | undefined> {
      if (crossing.body === undefined) return undefined;
      const { listing } = crossing;
      if (listing && listing.kind !== 'resources')
        return scanTheRest(crossing, withholdPoisoned(crossing, screen, listing.member));
      const result = asObject(crossing.body);
      if (isGreeting(crossing) && typeof result.instructions === 'string') {
        return scanTheRest(crossing, screenInstructions(crossing, screen, result, result.instructions));
      }
      const { shownToPerson, server } = crossing;
      if (shownToPerson && server.profile !== 'strict') return scan(crossing, crossing.body, shownToPerson);
      const { body } = crossing;
      return andThen(scan(crossing, body), (first) =>
        first.objections.length > 0 || first.hadMarker ? settle(crossing, body, first) : undefined,
      );
    },
  };
}
