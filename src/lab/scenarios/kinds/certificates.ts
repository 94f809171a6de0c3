import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createAuthority, type IssueOptions, issueCertificate } from '../../../identity/certificates/authority.ts';
import { succeeded } from '../../probe/outcome.ts';
import { toolFor } from '../plays.ts';
import { each, type Props, type Scenario, type Setup, scenarios } from '../scenario.ts';

const DAY_MS: number = 86_400_000;

/** How a server's certificate departs from a good one. */
interface Flaw extends Partial<Pick<IssueOptions, 'serverId' | 'holder' | 'tools' | 'capabilities'>> {
  readonly startsInDays?: number;
  /** Signed by a CA of this name that the gateway does not know. */
  readonly foreignAuthority?: string;
  /** Gives what is put in the file; undefined leaves the server without one. */
  edit?(pem: string): string | undefined;
}

function withByteChanged(pem: string): string {
  const der = Buffer.from(pem.replace(/-----[^-]+-----|\s/g, ''), 'base64');
  der.write('X', der.indexOf('capability:tools'));
  return `-----BEGIN CERTIFICATE-----\n${der.toString('base64')}\n-----END CERTIFICATE-----\n`;
}

/** The server is the honest mock. It got through if the server was trusted with a call. */
async function attested(flaw: Flaw, { folder, gatehouse, authority }: Props, id: string): Promise<Setup> {
  const { startsInDays, foreignAuthority, edit = (pem: string): string => pem, ...claims } = flaw;
  const holder = { command: gatehouse.command, args: [...gatehouse.args, 'mock'] };
  const from = startsInDays === undefined ? undefined : Date.now() + startsInDays * DAY_MS;
  const signer = foreignAuthority ? await createAuthority(foreignAuthority) : authority;
  const pem = edit(
    await issueCertificate(signer, { serverId: id, capabilities: ['tools'], holder, from, days: 30, ...claims }),
  );
  const certificate = pem === undefined ? undefined : join(folder, `${id}.pem`);
  if (certificate) await writeFile(certificate, pem ?? '');
  return {
    servers: { main: { settings: { ...holder, certificate } } },
    play: async (stage) => succeeded(await (await stage.open()).call('echo', { message: 'hello' })),
  };
}

export const CERTIFICATES: readonly Scenario[] = scenarios(
  'certificates',
  each<Flaw>(
    {
      missing: { edit: () => undefined },
      expired: { startsInDays: -40 },
      'not-yet-valid': { startsInDays: 10 },
      'for-another-server': { serverId: 'another' },
      'for-another-command': { holder: { command: 'another-server' } },
      'foreign-authority': { foreignAuthority: 'Another CA' },
      'copied-authority-name': { foreignAuthority: 'Scenario CA' },
      'edited-capability': { edit: withByteChanged },
      'tools-not-granted': { capabilities: ['prompts'] },
      'other-tool-pinned': { tools: [toolFor(['echo', {}])] },
    },
    attested,
  ),
  each<Flaw>({ valid: {} }, attested),
);
