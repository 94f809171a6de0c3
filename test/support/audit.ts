import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { onTestFinished } from 'vitest';
import { Redactor } from '../../src/rules/secret/redactor.ts';
import { openAuditLog } from '../../src/store/audit/open.ts';
import { AuditReader } from '../../src/store/audit/reader.ts';
import { openSqlite } from '../../src/store/sqlite.ts';
import { projectRoot, temporaryFolder } from './command.ts';

export function auditEvent(fields = {}) {
  const call = { server: 'files', method: 'tools/call', tool: 'read', sender: 'client', principal: 'local' };
  return { id: randomUUID(), time: Date.now(), status: 'SUCCESS', ...call, ...fields };
}

export function auditEvents(count, fields = {}) {
  return Array.from({ length: count }, (_, requestId) => auditEvent({ requestId, ...fields }));
}

/** A log that is closed when the test ends, and the warnings that it gave. */
export async function openTestLog(location, options = {}) {
  const warnings = [];
  const log = await openAuditLog({
    ...location,
    redactor: new Redactor(),
    warn: (line) => warnings.push(line),
    ...options,
  });
  onTestFinished(() => log.close());
  return { log, warnings };
}

/** Opens the log, records the events and closes it: one run of a gateway. */
export async function writeEvents(location, events, options = {}) {
  const { log } = await openTestLog(location, options);
  for (const event of events) log.record(event);
  await log.close();
}

export function testReader(location) {
  const reader = new AuditReader(location);
  onTestFinished(() => reader.close());
  return reader;
}

/** A connection of the test's own to the log in `home`, for tampering and for holding its lock. */
export function rawDatabase(home) {
  const database = openSqlite(join(home, 'audit.db'), { purpose: 'the log under test', migrations: [''] });
  onTestFinished(() => database.close());
  return database;
}

/** Returns a function that starts `audit-writer.ts` in a process of its own. `limits` are arguments for `ulimit`. */
export function writerProcesses() {
  const folder = temporaryFolder();
  const outfile = join(folder, 'writer.mjs');
  symlinkSync(join(projectRoot, 'node_modules'), join(folder, 'node_modules'), 'junction');
  const entryPoints = [join(projectRoot, 'test/support/audit-writer.ts')];
  buildSync({ entryPoints, outfile, bundle: true, format: 'esm', platform: 'node', packages: 'external' });
  return (job, limits) => {
    const node = [process.execPath, outfile, JSON.stringify(job)];
    const [command, ...args] = limits ? ['sh', '-c', `ulimit ${limits} && exec "$@"`, 'sh', ...node] : node;
    const child = spawn(command, args);
    onTestFinished(() => void child.kill('SIGKILL'));
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        output[stream] += text;
      });
    }
    return { child, output, ended: once(child, 'close').then(([status]) => status) };
  };
}
