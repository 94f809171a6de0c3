import { setTimeout as delay } from 'node:timers/promises';
import type { Pin } from '../policy/pins/pin-store.ts';
import type { Era } from '../protocol/eras.ts';
import type { Sampling } from './measure/latency.ts';
import { untestable } from './not-run.ts';
import { type Listing, readList } from './probe/listing.ts';
import { connect, type Introduction, type Opening, openEra, type Session } from './probe/opening.ts';
import { describeOutcome } from './probe/outcome.ts';
import { Probe, type ProbeOptions } from './probe/probe.ts';
import type { Entry } from './probe/transcript.ts';
import type { ContextCost, Latency, Overhead, TransportName } from './report/model.ts';
import { EMPTY_SURVEY, type NamedCall, patienceFor, type Survey, savedSurvey, takeSurvey } from './survey.ts';
import type { LiveTarget, Target } from './target.ts';

export interface SubjectOptions extends ProbeOptions {
  /** Examine this era alone. */
  readonly era?: Era;
  readonly calls?: readonly NamedCall[];
  readonly sampling?: Sampling;
  /** The approved definitions of a lock file. */
  readonly pins?: readonly Pin[];
}

/** What a different client is shown: one of another name and more capabilities, in the modern era if possible. */
export interface SecondVisit {
  readonly opening: Opening;
  readonly tools: Listing;
  readonly transcript: readonly Entry[];
}

const OTHER_CLIENT: Introduction = {
  name: 'desktop-assistant',
  capabilities: { sampling: {}, elicitation: {}, roots: {} },
};

/** A process is given this long to let go of its ports and files before the next one starts. */
const HANDOVER_MS: number = 100;

/** Connections that may stall before the server is given up, so that a scan always ends. */
const MAX_STALLS: number = 2;

/** One server under examination: what was learned of it, and a connection for learning more. */
export class Subject {
  readonly target: Target;
  readonly options: SubjectOptions;
  readonly #probes: Probe[] = [];
  #live: LiveTarget | undefined;
  #session: Session | undefined;
  #closed: boolean = false;
  /** Absent for a saved list. */
  opening: Opening | undefined;
  transport: TransportName | undefined;
  survey: Survey = EMPTY_SURVEY;
  secondVisit: SecondVisit | undefined;
  /** Why the server cannot be examined further. It reads on from "the server". */
  lost: string | undefined;
  /** What checks have measured, for the report. */
  readonly measured: { context?: ContextCost; overhead?: Overhead; latency?: Readonly<Record<string, Latency>> } = {};

  constructor(target: Target, options: SubjectOptions = {}) {
    this.target = target;
    this.options = options;
  }

  /** The openings that succeeded, one for each era. */
  get openings(): readonly Opening[] {
    const second = this.secondVisit?.opening;
    return [this.opening, second?.era === this.opening?.era ? undefined : second].flatMap((each) =>
      each?.revision ? [each] : [],
    );
  }

  /** How long to wait for an answer that a server need not give. */
  get patienceMs(): number {
    const probe = this.#probes[0];
    return probe ? patienceFor(probe, this.survey.lists.tools?.pages[0]?.ms ?? 0) : 0;
  }

  /** Takes the survey and pays the second visit. A server that fails is `lost`; nothing is thrown. */
  async examine(): Promise<void> {
    const { target } = this;
    if (target.kind === 'saved') {
      this.survey = savedSurvey(target.tools);
      return;
    }
    if (this.#closed) return;
    const first = await connect(target, { ...this.options, onProbe: (probe) => this.#track(probe) });
    const { probe } = first;
    this.opening = first;
    this.#session = first;
    if (first.revision || target.kind !== 'url') this.transport = probe.wire.transport;
    this.#live = target.kind === 'url' ? { ...target, transport: this.transport === 'sse' ? 'sse' : 'http' } : target;
    const calls = this.options.calls?.filter(({ server = target.name }) => server === target.name) ?? [];
    this.survey = first.revision
      ? await takeSurvey(first, calls)
      : { ...EMPTY_SURVEY, transcript: probe.transcript.entries };
    this.lost = first.revision ? probe.ended : describeOutcome(first.outcome);
    if (this.lost === undefined && !this.#closed) await this.#visitAgain(first);
  }

  /** A working conversation, reopened if the last one ended. By default in the era that was surveyed. */
  async session(era: Era | undefined = this.opening?.era): Promise<Session> {
    const current = this.#session;
    if (this.lost === undefined && current?.revision && current.era === era && current.probe.ended === undefined)
      return current;
    const session = await this.reconnect(era);
    if (session.revision) return session;
    this.lost = `${describeOutcome(session.outcome)} on a later connection`;
    return untestable(`the server ${this.lost}`);
  }

  /** Ends the conversation in hand and tries to open another. Without `revision`, that failed. */
  async reconnect(era: Era = this.opening?.era ?? 'legacy', introduction?: Introduction): Promise<Session> {
    const stalls = this.#probes.filter((probe) => probe.stalled);
    if (stalls.length >= MAX_STALLS) this.lost ??= stalls.at(-1)?.ended;
    if (!this.#live) return untestable('a saved list cannot answer; scan the server itself');
    if (this.lost !== undefined) return untestable(`the server ${this.lost}`);
    await Promise.race([this.#session?.probe.close(), delay(HANDOVER_MS)]);
    const probe = this.#track(new Probe(this.#live, this.options));
    this.#session = await openEra(probe, era, introduction);
    return this.#session;
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.lost ??= 'was disconnected';
    await Promise.all(this.#probes.map((probe) => probe.close()));
  }

  #track(probe: Probe): Probe {
    this.#probes.push(probe);
    if (this.#closed) void probe.close();
    return probe;
  }

  async #visitAgain(first: Session): Promise<void> {
    const tryModern = first.era === 'legacy' && !this.options.era && this.transport !== 'sse';
    const patienceMs = tryModern ? this.patienceMs + first.outcome.ms * 2 : undefined;
    let session = await this.reconnect(tryModern ? 'modern' : first.era, { ...OTHER_CLIENT, patienceMs });
    if (!session.revision && tryModern) {
      if (this.lost !== undefined) return;
      // Some legacy servers exit on a request that comes before the handshake.
      session = await (session.probe.ended
        ? this.reconnect('legacy', OTHER_CLIENT)
        : openEra(session.probe, 'legacy', OTHER_CLIENT));
      this.#session = session;
    }
    if (!session.revision) return;
    const tools = await readList(
      session.probe,
      'tools',
      first.capabilities.tools ? {} : { patienceMs: this.patienceMs },
    );
    this.secondVisit = { opening: session, tools, transcript: [...session.probe.transcript.entries] };
  }
}
