import { readFile } from 'node:fs/promises';
import { inapplicable, untestable } from '../../not-run.ts';
import { isLocal } from '../../target.ts';
import type { ActiveCheck } from './active-check.ts';
import { needUrl, OVER_HTTP } from './visitor.ts';

const LISTENING: string = '0A';

/** The addresses, in the kernel's hexadecimal, on which a table of sockets shows the port listening. */
export function listenersOn(port: number, table: string): string[] {
  return table.split('\n').flatMap((line) => {
    const [, local = '', , state] = line.trim().split(/\s+/);
    const [address = '', hexPort = ''] = local.split(':');
    return state === LISTENING && Number.parseInt(hexPort, 16) === port ? [address] : [];
  });
}

export const listeningAddress: ActiveCheck = {
  id: 'listening-address',
  phase: 2,
  claim: 'A server that is used over loopback listens on loopback alone',
  failure: 'The server listens on every interface',
  severity: 'warning',
  cwe: ['CWE-1327'],
  owasp: ['MCP07'],
  fix: 'Bind to 127.0.0.1 unless other machines are meant to connect.',
  transports: OVER_HTTP,
  // Read from the kernel, since trying the machine's other addresses would go beyond the named target.
  async run(subject) {
    const target = needUrl(subject);
    if (!isLocal(target)) inapplicable('the server is on another machine');
    const url = new URL(target.url);
    const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
    const tables = await Promise.all(
      ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'utf8').catch(() => '')),
    );
    const addresses = listenersOn(port, tables.join('\n'));
    if (addresses.length === 0) untestable('this system does not show where the port is bound');
    if (!addresses.some((address) => /^0+$/.test(address))) return [];
    return [
      {
        description: 'Other machines can reach the server.',
        evidence: `Port ${port} is bound to the wildcard address.`,
      },
    ];
  },
};
