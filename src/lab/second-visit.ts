import { type Listing, readList } from './probe/listing.ts';
import type { Introduction, Opening, Session } from './probe/opening.ts';
import type { Entry } from './probe/transcript.ts';
import type { Subject } from './subject.ts';

/** What a different client is shown: one of another name and more capabilities, in the modern era if possible. */
export interface SecondVisit {
  readonly opening: Opening;
  readonly tools: Listing;
  readonly transcript: readonly Entry[];
  /** How a handshake that asked for `NO_SUCH_VERSION` went, if one was made. */
  readonly oddOffer?: Opening;
}

export const NO_SUCH_VERSION: string = '1999-01-01';

const OTHER_CLIENT: Introduction = {
  name: 'desktop-assistant',
  capabilities: { sampling: {}, elicitation: {}, roots: {} },
};

/** Starting a server is most of a scan's time, so one connection is made to answer as many questions as it can. */
async function openAgain(subject: Subject, first: Opening): Promise<{ session: Session; oddOffer?: Opening }> {
  if (first.era === 'modern') return { session: await subject.reconnect('modern', OTHER_CLIENT) };
  const mayBeModern = !subject.options.era && subject.transport !== 'sse';
  const patienceMs = subject.patienceMs + first.outcome.ms * 2;
  const modern = mayBeModern ? await subject.reconnect('modern', { ...OTHER_CLIENT, patienceMs }) : undefined;
  if (modern?.revision) return { session: modern };
  const odd = { ...OTHER_CLIENT, version: NO_SUCH_VERSION, patienceMs };
  // Some legacy servers exit on a request that comes before the handshake.
  const oddOffer = await subject.reconnect(
    'legacy',
    odd,
    modern?.probe.ended === undefined ? modern?.probe : undefined,
  );
  if (oddOffer.revision === first.revision) return { session: oddOffer, oddOffer };
  return { session: await subject.reconnect('legacy', OTHER_CLIENT), oddOffer };
}

export async function paySecondVisit(subject: Subject, first: Opening): Promise<SecondVisit | undefined> {
  const { session, oddOffer } = await openAgain(subject, first);
  if (!session.revision) return undefined;
  const tools = await readList(
    session.probe,
    'tools',
    first.capabilities.tools ? {} : { patienceMs: subject.patienceMs },
  );
  return { opening: session, tools, oddOffer, transcript: [...session.probe.transcript.entries] };
}
