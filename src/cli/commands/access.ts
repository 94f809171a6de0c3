import { Argument, type Command } from 'commander';
import { hashOfApiKey, newApiKey } from '../../identity/callers/api-keys.ts';
import { EVERYTHING } from '../../policy/access/ports.ts';
import { printable } from '../../protocol/printable.ts';
import { FileRevocations } from '../../store/revocations.ts';
import type { DefineCommand } from '../command.ts';
import { openHome } from '../home.ts';
import { describeRevocable, restore, revoke } from '../revocation.ts';

type Kind = 'caller' | 'device';

const EXAMPLES: string = `
Examples:
  gatehouse access key ci --role deploy
  gatehouse access revoke caller user:alice --reason "left the company"
  gatehouse access revoke device laptop-7
  gatehouse access stop

Changes apply at once to every gateway that uses the same GATEHOUSE_HOME.`;

function makeKey(name: string, { role, json }: { readonly role?: readonly string[]; readonly json?: boolean }): void {
  const key = newApiKey();
  const entry = { name, hash: hashOfApiKey(key), roles: role };
  const fields = Object.entries(entry).flatMap(([field, value]) => (value ? `${field}: ${JSON.stringify(value)}` : []));
  const yaml = `# The caller sends this header. The key is stored nowhere, so copy it now:
#   Authorization: Bearer ${key}
# Add the lines below, without the key, to the configuration:
auth:
  apiKeys:
    - ${fields.join('\n      ')}`;
  console.log(json ? JSON.stringify({ key, entry }) : yaml);
}

function list({ json }: { readonly json?: boolean }): void {
  const revocations = [...new FileRevocations(openHome()).current().values()];
  const lines = revocations.map((one) =>
    [new Date(one.time).toISOString(), describeRevocable(one), printable(one.reason ?? '')].join('  ').trim(),
  );
  console.log(json ? JSON.stringify(revocations) : lines.join('\n') || 'Nothing is revoked.');
}

function withTarget(command: Command): Command {
  return command
    .addArgument(new Argument('<kind>').choices(['caller', 'device']))
    .argument('<id>', 'a caller as the log names it (user:alice, key:ci) or its bare subject; or a device id');
}

export const define: DefineCommand = (command: Command): void => {
  command.addHelpText('after', EXAMPLES);
  command
    .command('key')
    .description('Make an API key, and print the hash that goes into the configuration')
    .argument('<name>', 'the caller will be key:NAME')
    .option('--role <roles...>', 'roles for access rules')
    .option('--json', 'print the key and its entry as JSON')
    .action(makeKey);
  withTarget(command.command('revoke'))
    .description('Refuse a caller or device, and end its open streams')
    .option('--reason <text>', 'a note for operators')
    .action((kind: Kind, id: string, { reason }: { readonly reason?: string }) => revoke({ kind, id }, reason));
  withTarget(command.command('restore'))
    .description('Undo a revocation')
    .action((kind: Kind, id: string) => restore({ kind, id }));
  command
    .command('stop')
    .description('Refuse all traffic until "resume"')
    .option('--reason <text>', 'a note for operators')
    .action(({ reason }: { readonly reason?: string }) => revoke(EVERYTHING, reason));
  command
    .command('resume')
    .description('Let traffic flow again after "stop"')
    .action(() => restore(EVERYTHING));
  command.command('list').description('Show what is revoked').option('--json', 'print JSON').action(list);
};
