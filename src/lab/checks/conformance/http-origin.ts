import { inapplicable } from '../../not-run.ts';
import { HttpClient } from '../../probe/http-client.ts';
import { DEFAULT_TIMEOUT_MS } from '../../probe/probe.ts';
import { isLocal, type UrlTarget } from '../../target.ts';
import { ALL_REVISIONS, type ServerCheck } from '../check.ts';
import { statusFor, statusOf } from '../http-status.ts';
import { specification } from '../sources.ts';

const FOREIGN_ORIGIN: string = 'https://rebinding.example';

async function streamStatus(target: UrlTarget): Promise<number> {
  const client = new HttpClient(target);
  const headers = { accept: 'text/event-stream', origin: FOREIGN_ORIGIN };
  const reply = await client.exchange({
    method: 'GET',
    headers,
    signal: AbortSignal.timeout(DEFAULT_TIMEOUT_MS),
    onHead: () => 'stop',
  });
  client.close();
  return statusOf(reply);
}

export const httpOrigin: ServerCheck = {
  id: 'http-origin',
  claim: 'A request from a foreign web page is refused',
  failure: 'Any web page can reach this server',
  area: 'conformance',
  source: specification('Transports, security warning', 'basic/transports'),
  revisions: ALL_REVISIONS,
  transports: ['http', 'sse'],
  effect: 'reads',
  severity: 'warning',
  fix: 'Answer 403 when the Origin header is present and is not one that you expect.',
  cwe: ['CWE-346'],
  owasp: ['MCP07'],
  trippedBy: ['any-origin'],
  async run(subject) {
    const { target, transport } = subject;
    const session = await subject.session();
    if (target.kind !== 'url') return inapplicable('it holds only for HTTP');
    const status = await (transport === 'sse' ? streamStatus(target) : statusFor(session, { origin: FOREIGN_ORIGIN }));
    if (status === 403) return [];
    const evidence = `Origin: ${FOREIGN_ORIGIN} got HTTP ${status}`;
    if (status >= 400)
      return [
        {
          description: 'A foreign origin is refused, but not with 403.',
          evidence,
          severity: 'info',
          identity: 'status',
        },
      ];
    // A page that rebinds its name to 127.0.0.1 needs nothing more, unless the server wants credentials.
    const exposed = isLocal(target) && Object.keys(target.headers ?? {}).length === 0;
    return [
      {
        description: 'The server answered a request from a foreign origin, which allows DNS rebinding.',
        evidence,
        severity: exposed ? 'critical' : 'warning',
      },
    ];
  },
};
