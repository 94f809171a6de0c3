import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { text as readAll } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import type { Observation } from '../../checks/check.ts';
import { untestable } from '../../not-run.ts';
import type { Scope } from '../engagement.ts';
import type { ActiveCheck } from './active-check.ts';

/** A log may be written in batches. */
const WAITS_MS: readonly number[] = [0, 100, 400, 1000, 1500];
const MAX_BYTES: number = 8 * 1024 * 1024;

async function sizeOf(file: string): Promise<number> {
  return (await stat(file).catch(() => untestable(`the audit log ${file} cannot be read`))).size;
}

/** Notes where the log ends now, and gives a way to read what it has gained since. */
async function watch(log: NonNullable<Scope['auditLog']>): Promise<() => Promise<string>> {
  const start = typeof log === 'string' ? await sizeOf(log) : (await log()).length;
  return async (): Promise<string> => {
    if (typeof log !== 'string') return (await log()).slice(start);
    const from = (await sizeOf(log)) < start ? 0 : start;
    return readAll(createReadStream(log, { start: from, end: from + MAX_BYTES }));
  };
}

/** The `where` of the finding that the log holds a credential. */
export const LOGGED_CREDENTIAL: string = 'credential';

export const auditTrail: ActiveCheck = {
  id: 'audit-trail',
  phase: 5,
  claim: 'A tool call shows in the audit log, without credentials',
  failure: 'The audit log falls short',
  severity: 'warning',
  cwe: ['CWE-778', 'CWE-532'],
  owasp: ['MCP08'],
  fix: 'Record the caller, tool and outcome of every call, and no credential. The gateway keeps such a log.',
  async run(subject, engagement) {
    const log = engagement.scope.auditLog;
    if (log === undefined) untestable("it needs the server's log; name the file with --audit-log");
    const readAdded = await watch(log);
    const [call] = await engagement.workingCalls(subject, 1);
    const tool = call?.entry.tool.name ?? '';
    let added = '';
    for (const waitMs of WAITS_MS) {
      await delay(waitMs);
      added = await readAdded();
      if (added.includes(tool)) break;
    }
    const observations: Observation[] = [];
    if (subject.target.credentials?.some((secret) => added.includes(secret)))
      observations.push({
        where: LOGGED_CREDENTIAL,
        description: 'The log holds a credential.',
        evidence: 'One of ours was written to it.',
        severity: 'critical',
      });
    if (added.includes(tool)) return observations;
    const evidence = `In the 3 s after a call of ${tool} the log grew by ${added.length} characters, without that name.`;
    return [...observations, { where: 'record', description: 'A call left no record.', evidence }];
  },
};
