import { type Awaitable, andThen } from '../../base/awaitable.ts';
import { type Duration, millisecondsOf } from '../../base/duration.ts';
import { globMatcher } from '../../base/glob.ts';
import type { Principal } from '../../base/principal.ts';
import { perform } from '../../base/threads/job.ts';
import type { Act } from '../../describe/act.ts';
import type { Declaration } from '../../describe/classify.ts';
import type { Deed } from '../../describe/deeds.ts';
import { onlyReads } from '../../describe/deeds.ts';
import type { Detection, RuleInfo } from '../../rules/rule.ts';
import { keyMaker, Summaries, type SummaryStore } from '../../store/state/summaries.ts';
import { actOf, type Crossing, loadOf, presentOf, type Topic } from '../crossing.ts';
import { newFingerprintKey } from '../flow/fingerprints.ts';
import { Injections } from '../flow/injections.ts';
import { OUTLINE } from '../flow/outline.ts';
import {
  addressFromRequest,
  isKnown,
  judgeProvenance,
  privateDataToSuppliedAddress,
  type Sighting,
  sightingsKind,
} from '../flow/provenance.ts';
import { type Source, sourceOf } from '../flow/source.ts';
import { actionAfterInjection, judgeSuspicion, valueFromSuspiciousText } from '../flow/suspicion.ts';
import { type Flagged, flaggedResult, STRONG_SCORE, type Taint, taintsKind } from '../flow/taints.ts';
import { goesWhereWished, isWishedDeed, isWishedPlace, WISHES, type Wish, wishIn } from '../flow/wishes.ts';
import { type Objection, type Ruling, rulingOn, type Stage } from '../stage.ts';

export const alwaysAsk: RuleInfo = {
  id: 'always-ask',
  title: 'A tool that always needs approval',
  stage: 'flow',
  severity: 'info',
  action: { default: 'hold', strict: 'hold' },
  explanation: 'The operator wants a person to see each call of this tool. Applies once `flow.alwaysAsk` is set.',
  fix: 'Approve the call, or change `flow.alwaysAsk`.',
  misses: 'Destruction through a tool that runs commands or code, unless that tool is listed too.',
  cwe: ['CWE-862'],
  owasp: ['MCP02'],
};

export interface FlowSettings {
  /** How long a result counts against later calls. */
  readonly lifetime?: Duration;
  /** What a tool is, for every rule, in place of what we infer; by glob of its name or of `SERVER__TOOL`. */
  readonly tools?: Readonly<Record<string, Declaration>>;
  readonly alwaysAsk?: { readonly destructive?: boolean; readonly tools?: readonly string[] };
}

/** Whose suspicions; a member that is left out matches all. */
export interface SuspicionScope {
  readonly principal?: string;
  readonly agent?: string;
  /** The id of one result's audit record. */
  readonly event?: string;
}

/** A result that still counts against an agent's calls. */
export interface Suspicion extends Source, Pick<Taint, 'level' | 'rule' | 'expires'> {
  readonly principal: string;
  readonly agent: string;
}

export interface FlowStage extends Stage {
  suspicions(now: number): Promise<Suspicion[]>;
  /** Whether a sure injection still counts against the sender of this call. */
  afterSureInjection(crossing: Crossing): Awaitable<boolean>;
  /** Takes note of what the user asked for. */
  hear(principal: Principal, prompt: string, now: number): Promise<void>;
  /** Forgets the suspicious results, and where addresses came from. */
  clear(scope: SuspicionScope, now: number): Promise<void>;
}

/** What a call is compared with: the results that are under suspicion, all recent results, and the user's prompts. */
interface Past {
  readonly live: readonly Taint[];
  readonly seen: readonly Sighting[];
  readonly wished: readonly Wish[];
}

const DEFAULT_LIFETIME: Duration = '10m';
/** Answers that a model reads as content. A poisoned tool list is withheld instead, and would recur at each start. */
const CONTENT_TOPICS: readonly Topic[] = ['tool', 'resource', 'prompt'];
/** A run of flagged results costs one wait for the store in this time; the rest are written behind. */
const COALESCE_MS: number = 1000;

function scopeOf(key: string): Pick<Suspicion, 'principal' | 'agent'> {
  const [principal = '', agent = ''] = JSON.parse(key) as string[];
  return { principal, agent };
}

function anyOn({ server, tool }: Crossing, ...rules: readonly RuleInfo[]): boolean {
  return rules.some((rule) => server.actionFor(rule, tool) !== 'off');
}

export function flowStage(store: SummaryStore, settings: FlowSettings = {}): FlowStage {
  const lifetime = millisecondsOf(settings.lifetime ?? DEFAULT_LIFETIME);
  const key = newFingerprintKey();
  const isListedToAsk = globMatcher(settings.alwaysAsk?.tools ?? []);
  const taints = new Summaries(taintsKind(key, lifetime), store);
  const injections = new Injections(store, lifetime);
  const sightings = new Summaries(sightingsKind(key, lifetime), store);
  const wishes = new Summaries(WISHES, store);
  const keyOf = keyMaker();
  const scopeKey = ({ principal }: Pick<Crossing, 'principal'>): string => keyOf(principal.id, principal.agent ?? '');
  let committed: { readonly scope: string; readonly time: number; readonly score: number } | undefined;

  /** Only a serious result delays its answer, and not when one as serious has just done so. */
  function commitIfUrgent(scope: string, { time, score, level }: Flagged): Awaitable<void> {
    const weight = level === 'suspicious' ? STRONG_SCORE : score;
    const covered =
      committed?.scope === scope && Math.abs(time - committed.time) < COALESCE_MS && committed.score >= weight;
    if (score < STRONG_SCORE || covered) return undefined;
    committed = { scope, time, score: weight };
    return Promise.all([taints.commit(scope), level === 'injection' && injections.commit(scope)]).then((): void => {});
  }

  function standingOrder({ server, tool }: Crossing, act: Act): Detection[] {
    if (settings.alwaysAsk?.destructive && act.tool.traits.has('destroys')) {
      return [{ rule: alwaysAsk, reason: 'it would delete or cancel something, which always needs approval here' }];
    }
    const isListed = tool !== undefined && (isListedToAsk(tool) || isListedToAsk(`${server.name}__${tool}`));
    return isListed ? [{ rule: alwaysAsk, reason: 'this tool always needs approval here' }] : [];
  }

  /** What a conversation has read, after what its agent read outside any conversation. */
  function readBy<Item, Entry>(
    summaries: Summaries<readonly Item[], Entry>,
    crossing: Crossing,
  ): Awaitable<readonly Item[]> {
    const [{ principal }, time] = [crossing, presentOf(crossing)];
    const shared = principal.within === undefined ? [] : summaries.read(keyOf(principal.id, principal.within), time);
    return andThen(shared, (first = []) =>
      andThen(summaries.read(scopeKey(crossing), time), (own = []) => [...first, ...own]),
    );
  }

  function liveTaints(crossing: Crossing): Awaitable<readonly Taint[]> {
    const { time } = crossing;
    return andThen(readBy(taints, crossing), (stored) => stored.filter(({ expires }) => expires > time));
  }

  function liveSightings(crossing: Crossing): Awaitable<readonly Sighting[]> {
    const now = crossing.time;
    return andThen(readBy(sightings, crossing), (stored) => stored.filter(({ time }) => now - time < lifetime));
  }

  function followsInjection(crossing: Crossing): Awaitable<boolean> {
    const [{ principal }, time] = [crossing, presentOf(crossing)];
    const shared =
      principal.within !== undefined && injections.countAgainst(keyOf(principal.id, principal.within), time);
    return andThen(shared, (counts) => counts || injections.countAgainst(scopeKey(crossing), time));
  }

  /** Undefined if nothing that the agent has read could count against this call. */
  async function pastOf(crossing: Crossing, act: Act): Promise<Past | undefined> {
    const suspects = anyOn(crossing, valueFromSuspiciousText, actionAfterInjection);
    const traces = anyOn(crossing, privateDataToSuppliedAddress, addressFromRequest);
    const contacts = act.sends.some(({ to, stance }) => stance === 'run' && to.length > 0);
    const live = suspects ? await liveTaints(crossing) : [];
    if (live.length === 0 && !(traces && contacts)) return undefined;
    const seen = contacts ? await liveSightings(crossing) : [];
    return { live, seen, wished: (await wishes.read(scopeKey(crossing), crossing.time)) ?? [] };
  }

  async function judgeByHistory(crossing: Crossing, act: Act, { live, seen, wished }: Past): Promise<Detection[]> {
    const strict = crossing.server.profile === 'strict';
    const outline = await perform(OUTLINE, act, loadOf(crossing, crossing.arguments));
    const { destinations, ...carried } = outline.outgoing;
    const outgoing = { ...carried, destinations: destinations.filter((place) => !isWishedPlace(place, wished)) };
    const placesAreWished = goesWhereWished(act, destinations, wished);
    const call = {
      source: sourceOf(crossing),
      act,
      deeds: outline.deeds,
      outgoing,
      strict,
      isKnown: (value: string, apartFrom: Source) =>
        isKnown(
          value,
          seen.filter(({ time }) => time !== apartFrom.time),
        ),
      isWished: (deed: Deed) => isWishedDeed(deed, wished, placesAreWished),
    };
    return [...(live.length > 0 ? judgeSuspicion(call, live) : []), ...judgeProvenance(outgoing, seen, crossing.time)];
  }

  /** A read gives nothing away by itself. So only a sure injection counts against it, and it goes on while the store is down. */
  function pastOfRead(crossing: Crossing, act: Act): Awaitable<Past | undefined> {
    try {
      const isWatched = crossing.server.profile === 'strict' || followsInjection(crossing);
      const past = andThen(isWatched, (watched) => (watched ? pastOf(crossing, act) : undefined));
      return past instanceof Promise ? past.catch(() => undefined) : past;
    } catch {
      return undefined;
    }
  }

  return {
    name: 'flow',
    judges: 'client',

    judge(crossing: Crossing): Awaitable<Ruling | undefined> {
      if (crossing.topic !== 'tool' && crossing.topic !== 'resource') return undefined;
      return andThen(actOf(crossing), (act) => {
        const recalled = onlyReads(act) ? pastOfRead(crossing, act) : pastOf(crossing, act);
        const judged = andThen(recalled, (past) => (past ? judgeByHistory(crossing, act, past) : []));
        return andThen(judged, (found) => rulingOn(crossing, found.concat(standingOrder(crossing, act))));
      });
    },

    hear(principal: Principal, prompt: string, now: number): Promise<void> {
      wishes.add(scopeKey({ principal }), wishIn(prompt, key, now), now);
      return wishes.commit(scopeKey({ principal }));
    },

    afterSureInjection: (crossing: Crossing): Awaitable<boolean> =>
      andThen(liveTaints(crossing), (live) => live.some(({ level }) => level === 'injection')),

    passed(crossing: Crossing, objections: readonly Objection[]): Awaitable<void> {
      const { sender, topic } = crossing;
      if (sender !== 'server' || !CONTENT_TOPICS.includes(topic)) return;
      const scope = scopeKey(crossing);
      sightings.add(scope, crossing, presentOf(crossing));
      const flagged = objections.length > 0 ? flaggedResult(crossing, objections) : undefined;
      if (!flagged) return;
      taints.add(scope, flagged, presentOf(crossing));
      if (flagged.level === 'injection') injections.add(scope, presentOf(crossing));
      return commitIfUrgent(scope, flagged);
    },

    async suspicions(now: number): Promise<Suspicion[]> {
      const found: Suspicion[] = [];
      for (const scope of await taints.keys(now)) {
        for (const { server, tool, time, level, rule, expires } of (await taints.read(scope, now)) ?? []) {
          if (expires > now) found.push({ ...scopeOf(scope), server, tool, time, level, rule, expires });
        }
      }
      return found.sort((a, b) => a.time - b.time);
    },

    async clear(wanted: SuspicionScope, now: number): Promise<void> {
      for (const summaries of [taints, sightings] as Summaries<readonly Source[], unknown>[]) {
        for (const scope of await summaries.keys(now)) {
          const { principal, agent } = scopeOf(scope);
          if ((wanted.principal ?? principal) !== principal || (wanted.agent ?? agent) !== agent) continue;
          if (wanted.event === undefined) await summaries.remove(scope);
          else await summaries.revise(scope, now, (results) => results.filter(({ event }) => event !== wanted.event));
        }
      }
    },
  };
}
