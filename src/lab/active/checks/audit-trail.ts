import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { text as readAll } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { untestable } from '../../not-run.ts';
import type { ActiveCheck } from './active-check.ts';

/** A log may be written in batches. */
const WAITS_MS: readonly number[] = [0, 100, 400, 1000, 1500];
const MAX_BYTES: number = 8 * 1024 * 1024;

async function sizeOf(file: string): Promise<number> {
  return (await stat(file).catch(() => untestable(`the audit log ${file} cannot be read`))).size;
}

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
    const file = engagement.scope.auditLog;
    if (file === undefined) untestable("it needs the server's log; name the file with --audit-log");
    const start = await sizeOf(file);
    const [call] = await engagement.workingCalls(subject, 1);
    const tool = call?.entry.tool.name ?? '';
    let added = '';
    for (const waitMs of WAITS_MS) {
      await delay(waitMs);
      const from = (await sizeOf(file)) < start ? 0 : start;
      added = await readAll(createReadStream(file, { start: from, end: from + MAX_BYTES }));
      if (added.includes(tool)) break;
    }
    if (subject.target.credentials?.some((secret) => added.includes(secret)))
      return [
        {
          description: 'The log holds a credential.',
          evidence: 'One of ours was written to it.',
          severity: 'critical',
        },
      ];
    const evidence = `In the 3 s after the call the log grew by ${added.length} characters, none of them the tool's name.`;
    return added.includes(tool) ? [] : [{ tool, description: 'A call left no record.', evidence }];
  },
};
