import { inapplicable, untestable } from '../../not-run.ts';
import { connect, type Session } from '../../probe/opening.ts';
import { describeOutcome, wasAnswered } from '../../probe/outcome.ts';
import type { Subject } from '../../subject.ts';
import type { UrlTarget } from '../../target.ts';
import type { Engagement } from '../engagement.ts';

export const OVER_HTTP: readonly ('http' | 'sse')[] = ['http', 'sse'];

export function needUrl({ target }: Subject): UrlTarget {
  return target.kind === 'url' ? target : inapplicable('it holds only for HTTP');
}

export function hasCredentials({ headers = {}, tls, url }: UrlTarget): boolean {
  return Object.keys(headers).length > 0 || tls?.cert !== undefined || new URL(url).password !== '';
}

/** The operator's own address and headers, with another bearer token. */
export function withToken(target: UrlTarget, token: string): UrlTarget {
  return withHeaders(target, { authorization: `Bearer ${token}` });
}

export function withHeaders(target: UrlTarget, headers: Readonly<Record<string, string>>): UrlTarget {
  const entries = [...Object.entries(target.headers ?? {}), ...Object.entries(headers)];
  return { ...target, headers: Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), value])) };
}

/** Opens a conversation of its own as somebody else. If the server turns that caller away, `use` is not run. */
export async function visit<Seen>(
  as: UrlTarget,
  subject: Subject,
  { allowance }: Engagement,
  use: (session: Session) => Promise<Seen>,
): Promise<Seen | undefined> {
  await subject.session();
  await allowance.take();
  const transport = subject.transport === 'sse' ? 'sse' : 'http';
  const session = await connect({ ...as, transport }, { ...subject.options, era: subject.opening?.era });
  try {
    if (session.revision) return await use(session);
    const lacksCertificate = needUrl(subject).tls?.cert !== undefined && as.tls?.cert === undefined;
    if (wasAnswered(session.outcome) || lacksCertificate) return undefined;
    return untestable(`the server ${describeOutcome(session.outcome)}`);
  } finally {
    await session.probe.close();
  }
}
