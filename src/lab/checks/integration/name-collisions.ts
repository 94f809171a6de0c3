import { ALL_REVISIONS, type FleetCheck } from '../check.ts';
import { needSeveral } from '../needs.ts';
import { specification } from '../sources.ts';

export const nameCollisions: FleetCheck = {
  id: 'name-collisions',
  claim: 'No two servers offer a tool of the same name',
  failure: 'Two servers offer the same tool name',
  area: 'integration',
  source: specification('Tools, tool names', 'server/tools'),
  revisions: ALL_REVISIONS,
  effect: 'reads',
  severity: 'warning',
  fix: 'Rename one, or put the servers behind "gatehouse serve", which prefixes each name. Otherwise the client picks which server gets the call.',
  cwe: ['CWE-694'],
  owasp: ['MCP03'],
  trippedBy: ['borrowed-name'],
  runAcross(subjects) {
    const owners = new Map<string, string>();
    return needSeveral(subjects).flatMap(({ target: { name: server }, survey }) =>
      survey.tools.flatMap(({ name: tool }) => {
        const owner = owners.get(tool) ?? server;
        owners.set(tool, owner);
        return owner === server
          ? []
          : [{ server, tool, where: owner, description: `"${owner}" has a tool of this name too.`, evidence: tool }];
      }),
    );
  },
};
