import { type Notification, notificationOf, type Request } from '../../protocol/messages.ts';
import { type Call, callFrom, type Peer, type Receiver } from '../../protocol/peer.ts';
import { orNothingAfter } from '../deadline.ts';
import { Member } from './member.ts';

/** The servers behind a merged endpoint. They may change when the configuration is reloaded. */
export interface ServerDirectory {
  names(): readonly string[];
  open(name: string, client: Receiver): Peer;
  /** Tells the operator of a collision or a look-alike. */
  report(problem: string): void;
  /** Calls `listener` after each reload, until the returned function is called. */
  watch(listener: () => void): () => void;
}

/** How long everyone waits for the slowest server, and how long for one that is known to be late. */
const PATIENCE_MS: number = 5000;
const PATIENCE_WHEN_LATE_MS: number = 250;

/** The members of one merged conversation. A member that is down or slow costs only its own part of an answer. */
export class Roster {
  /** The legacy client's handshake, for members that join or recover later. */
  initialize: Request | undefined;
  readonly #directory: ServerDirectory;
  readonly #receiverFor: (server: string) => Receiver;
  readonly #onLateArrival: () => void;
  readonly #members: Map<string, Member> = new Map();
  #isInitialized: boolean = false;

  constructor(directory: ServerDirectory, receiverFor: (server: string) => Receiver, onLateArrival: () => void) {
    this.#directory = directory;
    this.#receiverFor = receiverFor;
    this.#onLateArrival = onLateArrival;
  }

  members(): Member[] {
    return this.#directory.names().map((name) => this.#members.get(name) ?? this.#join(name));
  }

  /** A call that outlives the request which caused it: others may be waiting for the same handshake. */
  sharedCall(member: Member, { principal, http }: Call): Call {
    return { ...callFrom(this.#receiverFor(member.name)), principal, http };
  }

  /** Gives each member the work once it has been greeted, and collects what is done in time. */
  async gather<Part>(
    cause: Request,
    call: Call,
    work: (member: Member) => Promise<Part> | Part,
  ): Promise<[Member, Part][]> {
    const parts = await Promise.all(
      this.members().map(async (member): Promise<[Member, Part] | undefined> => {
        const working = member
          .greet(this.initialize, cause, this.sharedCall(member, call))
          .then(async (greeting) => ('error' in greeting ? {} : { part: await work(member) }));
        const outcome = await orNothingAfter(member.isLate ? PATIENCE_WHEN_LATE_MS : PATIENCE_MS, working);
        if (!outcome) this.#markLate(member, working);
        return outcome && 'part' in outcome ? [member, outcome.part as Part] : undefined;
      }),
    );
    return parts.filter((part) => part !== undefined);
  }

  notify(notification: Notification): void {
    if (notification.method === 'notifications/initialized') this.#isInitialized = true;
    for (const member of this.members()) member.notify(notification);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#members.values()].map(({ peer }) => peer.close()));
  }

  #join(name: string): Member {
    const member = new Member(name, this.#directory.open(name, this.#receiverFor(name)));
    if (this.#isInitialized) member.notify(notificationOf('notifications/initialized'));
    this.#members.set(name, member);
    return member;
  }

  #markLate(member: Member, working: Promise<unknown>): void {
    if (member.isLate) return;
    member.isLate = true;
    const wasStarting = member.greeting === undefined;
    this.#directory.report(`server "${member.name}" is slow to answer and is left out for now`);
    void working.then(() => {
      member.isLate = false;
      // Announcing a server that is slow at every listing would set its client listing for ever.
      if (wasStarting && member.greeting) this.#onLateArrival();
    });
  }
}
