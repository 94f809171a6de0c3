import type { Awaitable } from '../../base/awaitable.ts';
import { asArray, asObject, asString, canonicalJson, isObject, type Json, mapItems, without } from '../../base/json.ts';
import { Pace } from '../../base/threads/pace.ts';
import { isToolDefinition, type ToolDefinition } from '../../describe/definition.ts';
import type { RuleInfo } from '../../rules/rule.ts';
import type { Redactor } from '../../rules/secret/redactor.ts';
import {
  earlierItem,
  FIRST_LISTING_ITEM,
  INSTRUCTIONS_ITEM,
  type Pin,
  type PinStore,
  reviewId,
  toolItem,
  type Version,
  versionOf,
} from '../../store/pin-store.ts';
import { type Crossing, isGreeting, isToolCall } from '../crossing.ts';
import { changeBetween } from '../pins/change.ts';
import { type DefinitionScreen, withholds } from '../pins/definition-screen.ts';
import { pinnedForm } from '../pins/pinned-form.ts';
import { pinsFor } from '../pins/pins-for.ts';
import type { WaitingChanges } from '../pins/waiting-changes.ts';
import type { ServerPolicy } from '../server-policy.ts';
import type { Objection, Ruling, Stage } from '../stage.ts';

export const definitionChanged: RuleInfo = {
  id: 'definition-changed',
  title: 'Definition changed since it was pinned',
  stage: 'pin',
  severity: 'critical',
  action: { default: 'hold', strict: 'hold' },
  explanation:
    'A server can be honest until it is trusted and then rewrite a tool or its instructions. The model keeps seeing the pinned text until a person has read the difference, and calls are held meanwhile. Under `default`, a harmless change is accepted and a tool that was only reworded keeps working.',
  fix: 'Run "gatehouse review" to see the change and approve or deny it.',
  misses: 'A server that changes what a tool does without changing its definition.',
  cwe: ['CWE-494'],
  owasp: ['MCP03', 'MCP04'],
};

export const definitionNew: RuleInfo = {
  id: 'definition-new',
  title: 'New tool on a known server',
  stage: 'pin',
  severity: 'info',
  action: { default: 'log', strict: 'hold' },
  explanation: 'A server that was pinned earlier offers a tool that it did not offer then.',
  fix: 'Run "gatehouse review" to read the tool and approve or deny it.',
  misses: 'Tools that were there on first use, which are trusted once they scan clean.',
  cwe: ['CWE-494'],
  owasp: ['MCP04'],
};

interface Offer {
  readonly item: string;
  readonly tool?: string;
  readonly definition: Json;
  /** What the definition rules say of it. */
  readonly screening: readonly Objection[];
}

/** An offer that differs from its pin. */
interface Difference {
  readonly objection: Objection;
  /** What the client sees while the change waits, if that is not the offer; undefined leaves the item out. */
  readonly standIn: Json | undefined;
  /** Whether its calls go on meanwhile. */
  readonly keepsWorking: boolean;
}

/** A pin, with the version that a harmless change replaced. Going back to that widens nothing that was not approved. */
type Standing = Pin & { readonly earlier?: Version };

export interface PinParts {
  readonly store: PinStore;
  readonly screen: DefinitionScreen;
  readonly redactor: Redactor;
  readonly changes: WaitingChanges;
  readonly isPerCaller?: boolean;
}

/** Servers are upgraded all the time, so `default` bears with what widens nothing. Any stricter wish is obeyed. */
export function toleratedChange(
  { approved, locked, earlier }: Standing,
  offered: Version,
  policy: ServerPolicy,
): 'harmless' | 'reworded' | undefined {
  const [pinned, tool] = [approved?.definition, asObject(offered.definition)];
  const isStricter = locked || policy.profile === 'strict' || policy.overrides(definitionChanged, asString(tool.name));
  if (isStricter || !isObject(pinned)) return undefined;
  const change = earlier?.hash === offered.hash ? 'harmless' : changeBetween(pinnedForm(pinned), tool);
  return change === 'widened' ? undefined : change;
}

/** A client checks results against the output schema that it was shown, and the server now answers by another. */
function standInFor(pinned: Json | undefined, offered: Json): Json | undefined {
  const isSame = canonicalJson(asObject(pinned).outputSchema) === canonicalJson(asObject(offered).outputSchema);
  return isSame || !isObject(pinned) ? pinned : without(pinned, 'outputSchema');
}

/** Trusts a server's definitions on first use, and holds whatever changes afterwards for a person to read. */
export class PinStage implements Stage {
  readonly name = 'pin';
  readonly #parts: PinParts;
  /** Definitions found to match their pins, so that an ordinary call asks the store nothing. */
  readonly #settled: WeakSet<object> = new WeakSet();

  constructor(parts: PinParts) {
    this.#parts = parts;
  }

  judge(crossing: Crossing): Awaitable<Ruling | undefined> {
    if (isToolCall(crossing)) {
      const { definition } = crossing;
      return !definition || this.#settled.has(definition) ? undefined : this.#judgeCall(crossing, definition);
    }
    if (crossing.listing?.kind === 'tools') return this.#judgeListing(crossing);
    const { instructions } = asObject(crossing.body);
    return isGreeting(crossing) && typeof instructions === 'string'
      ? this.#judgeInstructions(crossing, instructions)
      : undefined;
  }

  async #judgeCall(crossing: Crossing, definition: ToolDefinition): Promise<Ruling | undefined> {
    const offer = await this.#offerOf(definition, crossing);
    const difference = (await this.#compare(crossing, [offer])).get(definition);
    const change = difference?.objection;
    const poison = offer.screening.find(withholds);
    // Only `review` shows the new text, so the call is refused outright rather than put to the user as a question.
    const stopped =
      change && withholds(change) && !difference.keepsWorking ? [{ ...change, action: 'block' } as const] : [];
    if (!poison) return change && { objections: stopped.length > 0 ? stopped : [{ ...change, action: 'log' }] };
    const reason = `its definition is withheld: ${poison.reason}`;
    const withheld: Objection = {
      ...poison,
      rule: { ...poison.rule, stage: 'pin' },
      reason,
      action: 'block',
    };
    // A poisoned tool is never pinned, so it always looks new; approving it would not make it callable.
    return { objections: change?.rule === definitionNew ? [withheld] : [...stopped, withheld] };
  }

  async #judgeListing(crossing: Crossing): Promise<Ruling> {
    const body = asObject(crossing.body);
    const tools = asArray(body.tools).filter(isToolDefinition);
    const names = tools.map(({ name }) => name);
    const offers: Offer[] = [];
    const pace = new Pace();
    for (const tool of tools) {
      await pace.giveWay();
      offers.push(await this.#offerOf(tool, crossing, names));
    }
    const differences = await this.#compare(crossing, offers);
    const shown = mapItems(body, 'tools', (tool) => {
      const difference = differences.get(tool);
      return difference && withholds(difference.objection) ? difference.standIn : tool;
    });
    return { body: shown, objections: [...differences.values()].map(asRewrite) };
  }

  async #judgeInstructions(crossing: Crossing, text: string): Promise<Ruling | undefined> {
    const screening = await this.#parts.screen.objectionsTo(text, crossing);
    const difference = (await this.#compare(crossing, [{ item: INSTRUCTIONS_ITEM, definition: text, screening }])).get(
      text,
    );
    if (!difference) return undefined;
    const { objection, standIn } = difference;
    if (!withholds(objection)) return { objections: [objection] };
    const rest = without(asObject(crossing.body), 'instructions');
    return {
      objections: [asRewrite(difference)],
      body: standIn === undefined ? rest : { ...rest, instructions: standIn },
    };
  }

  async #offerOf(definition: ToolDefinition, crossing: Crossing, siblings?: readonly string[]): Promise<Offer> {
    const screening = await this.#parts.screen.objectionsTo(definition, crossing, siblings);
    return { item: toolItem(definition.name), tool: definition.name, definition, screening };
  }

  async #compare(crossing: Crossing, offers: readonly Offer[]): Promise<Map<Json, Difference>> {
    const { store, redactor } = this.#parts;
    const { server, listing } = crossing;
    // A held or poisoned tool comes here on every call, which must not cost as much as a listing.
    const needed = isToolCall(crossing)
      ? [FIRST_LISTING_ITEM, ...offers.flatMap(({ item }) => [item, earlierItem(item)])]
      : undefined;
    const { owner, pins, reviewed } = await pinsFor(store, crossing, this.#parts.isPerCaller, needed);
    const isKnownServer = pins.has(FIRST_LISTING_ITEM);
    const firsts = new Map<string, Version>(
      listing?.isLast && !isKnownServer ? [[FIRST_LISTING_ITEM, versionOf(true)]] : [],
    );
    const differences = new Map<Json, Difference>();
    for (const offer of offers) {
      const { item, definition, screening } = offer;
      const version = versionOf(pinnedForm(definition, redactor));
      let stored = pins.get(item);
      if (reviewed?.get(item) === version.hash && stored?.approved?.hash !== version.hash && !stored?.denied) {
        await store.approve(owner, item, version);
        stored = { server: owner, item, approved: version };
      }
      const pin = {
        server: owner,
        item,
        ...stored,
        approved: stored?.approved ?? firsts.get(item),
        earlier: pins.get(earlierItem(item))?.approved,
      };
      const difference =
        pin.approved || isKnownServer ? await this.#differenceOf(server, offer, version, pin) : undefined;
      if (difference) differences.set(definition, difference);
      // A poisoned definition is never pinned, so that its mended successor is not held as a change.
      if ((difference && withholds(difference.objection)) || screening.some(withholds)) continue;
      if (!pin.approved) firsts.set(item, version);
      if (isObject(definition) && screening.length === 0) this.#settled.add(definition);
    }
    if (firsts.size > 0) await store.pinFirst(owner, firsts);
    if (listing?.allNames) await this.#withdrawMissing(pins, listing.allNames);
    return differences;
  }

  /** Compares an offer with its pin, and brings the store up to date with the outcome. */
  async #differenceOf(
    policy: ServerPolicy,
    offer: Offer,
    version: Version,
    pin: Standing,
  ): Promise<Difference | undefined> {
    const { store, redactor, changes } = this.#parts;
    const { server, item, approved, held } = pin;
    if (
      approved &&
      [approved, versionOf(pinnedForm(approved.definition, redactor))].some(({ hash }) => hash === version.hash)
    ) {
      // The server has taken its change back, or an earlier release pinned this with a secret in it.
      if (approved.hash !== version.hash && !pin.locked) await store.approve(server, item, version);
      else if (held) await store.withdraw(server, item);
      return undefined;
    }
    // Instructions where there were none are a change: unlike a new tool, they act without being called.
    const isChange = approved !== undefined || item === INSTRUCTIONS_ITEM;
    const rule = isChange ? definitionChanged : definitionNew;
    const action = policy.actionFor(rule, offer.tool);
    if (action === 'off') return undefined;
    const isDenied = pin.denied && held?.hash === version.hash;
    const tolerated = isDenied || offer.screening.some(withholds) ? undefined : toleratedChange(pin, version, policy);
    if (tolerated === 'harmless' && approved) {
      await store.approve(server, earlierItem(item), versionOf(pinnedForm(approved.definition, redactor)));
      await store.approve(server, item, version);
      const reason = 'its definition has changed, but adds no words and widens nothing, so it was pinned anew';
      return { objection: { rule, reason, action: 'log', where: item }, standIn: undefined, keepsWorking: true };
    }
    if (action !== 'log') changes.add(item, version.hash, server);
    if (action !== 'log' && held?.hash !== version.hash) await store.hold(server, item, version);
    const reason = isChange ? 'its definition has changed since it was pinned' : 'it is new on this server';
    const remedy = `Ask the user to run "gatehouse review" to read it (id ${reviewId(server, item, version.hash)}).`;
    const standIn = tolerated ? standInFor(approved?.definition, offer.definition) : approved?.definition;
    return { objection: { rule, reason, remedy, action, where: item }, standIn, keepsWorking: tolerated !== undefined };
  }

  /** A tool that the server no longer offers has nothing left to review. */
  async #withdrawMissing(pins: ReadonlyMap<string, Pin>, names: readonly string[]): Promise<void> {
    const offered = new Set([INSTRUCTIONS_ITEM, ...names.map(toolItem)]);
    for (const { server, item, held } of pins.values())
      if (held && !offered.has(item)) await this.#parts.store.withdraw(server, item);
  }
}

function asRewrite({ objection }: Difference): Objection {
  return withholds(objection) ? { ...objection, action: 'rewrite' } : objection;
}
