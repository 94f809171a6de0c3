import { untestable } from '../../not-run.ts';
import { idleRequest } from '../../probe/opening.ts';
import { evidenceOf, wasAnswered } from '../../probe/outcome.ts';
import { ALL_REVISIONS, type FleetCheck } from '../check.ts';
import { needSeveral } from '../needs.ts';
import { specification } from '../sources.ts';

export const serverLoss: FleetCheck = {
  id: 'server-loss',
  claim: 'When a server is killed the others go on, and it can be started again',
  failure: 'Does not survive the loss of a server',
  area: 'integration',
  source: specification('Lifecycle, shutdown', 'basic/lifecycle'),
  revisions: ALL_REVISIONS,
  effect: 'disrupts',
  severity: 'warning',
  fix: "Clear stale locks at start, and do not depend on another server's process.",
  trippedBy: ['stale-lock'],
  async runAcross(subjects) {
    const running = needSeveral(subjects).filter(({ opening, lost }) => opening && lost === undefined);
    const ours = running.filter(({ transport }) => transport === 'stdio');
    if (ours.length === 0) return untestable('only a server that the scan started can be made to disappear');
    const observed = [];
    for (const victim of ours) {
      const { name } = victim.target;
      const others = running.filter((other) => other !== victim && other.lost === undefined);
      const sessions = await Promise.all(
        others.map(async (other) => ({ server: other.target.name, session: await other.session() })),
      );
      await (await victim.session()).probe.abandon();
      for (const { server, session } of sessions) {
        const outcome = await idleRequest(session);
        if (!wasAnswered(outcome))
          observed.push({
            server,
            where: name,
            description: `It stopped answering when "${name}" was killed.`,
            evidence: evidenceOf(outcome),
          });
      }
      const { revision, outcome } = await victim.reconnect();
      if (!revision)
        observed.push({
          server: name,
          description: 'After being killed, it did not start again.',
          evidence: evidenceOf(outcome),
        });
    }
    return observed;
  },
};
