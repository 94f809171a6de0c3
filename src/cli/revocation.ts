import { type Revocable, revocationKey } from '../policy/access/ports.ts';
import { printable } from '../protocol/printable.ts';
import { UserError } from '../protocol/user-error.ts';
import { FileRevocations } from '../store/revocations.ts';
import { openHome } from './home.ts';

export function describeRevocable({ kind, id }: Revocable): string {
  return kind === 'everything' ? 'all traffic' : `${kind} ${printable(id)}`;
}

/** Takes effect in every gateway that shares the state folder, which is named so that a wrong one is noticed. */
export function revoke(target: Revocable, reason: string | undefined): void {
  if (target.id.trim() === '') throw new UserError(`the ${target.kind} to revoke is blank`);
  const home = openHome();
  new FileRevocations(home).revoke({ ...target, time: Date.now(), reason });
  console.log(
    `${target.kind === 'everything' ? 'Stopped' : 'Revoked'} ${describeRevocable(target)} for the gateways that use ${home}`,
  );
}

export function restore(target: Revocable): void {
  const revocations = new FileRevocations(openHome());
  if (!revocations.current().has(revocationKey(target))) {
    throw new UserError(`${describeRevocable(target)} is not blocked; "gatehouse access list" shows what is`);
  }
  revocations.restore(target);
  console.log(`Restored ${describeRevocable(target)}`);
}
