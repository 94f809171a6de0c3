import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { messageOf } from '../base/errors.ts';
import type { Job } from '../base/threads/job.ts';
import { PARSE, WRITE } from '../base/threads/json-jobs.ts';
import { packetsOf, type Revivers, Unpacker } from '../base/threads/packets.ts';
import type { Report } from '../base/threads/side-thread.ts';
import { Redactor, type RedactorOptions } from '../rules/secret/redactor.ts';
import { BINDING, HELD_WORDS } from './approvals.ts';
import { DESCRIBE } from './crossing.ts';
import { MATCHES } from './exceptions.ts';
import { FINDINGS, SHOWN_ARGUMENTS } from './findings.ts';
import { OUTLINE } from './flow/outline.ts';
import { SCREEN } from './pins/definition-screen.ts';
import { SANITIZE } from './sanitize-text.ts';
import { ServerPolicy } from './server-policy.ts';
import { INSPECT_SCRIPTS } from './stages/code.ts';
import { INSPECT_COMMANDS, MATCH_PATTERNS } from './stages/patterns.ts';
import { REDACT } from './stages/redact.ts';
import { CONSTRAIN, VALIDATE } from './stages/schema.ts';
import { FIND_CREDENTIALS, FIND_LINKED_TOKENS, INSPECT_SENDS } from './stages/secrets.ts';

const JOBS: readonly Job<never, unknown>[] = [
  ...[PARSE, WRITE],
  ...[
    DESCRIBE,
    INSPECT_COMMANDS,
    MATCH_PATTERNS,
    FIND_CREDENTIALS,
    INSPECT_SENDS,
    INSPECT_SCRIPTS,
    VALIDATE,
    CONSTRAIN,
    OUTLINE,
  ],
  ...[SCREEN, SANITIZE, REDACT, FIND_LINKED_TOKENS],
  ...[MATCHES, FINDINGS, SHOWN_ARGUMENTS, BINDING, HELD_WORDS],
];

const REVIVERS: Revivers = {
  policy: ({ name, settings }: Pick<ServerPolicy, 'name' | 'settings'>) => new ServerPolicy(name, settings),
  redactor: (options: RedactorOptions) => new Redactor(options),
};

const port: MessagePort = workerData;

function input(): never {
  const unpacker = new Unpacker(REVIVERS);
  for (let next = receiveMessageOnPort(port); next; next = receiveMessageOnPort(port)) unpacker.push(next.message);
  return unpacker.value as never;
}

async function carryOut(name: string): Promise<Report> {
  const job = JOBS.find((known) => known.name === name);
  if (!job) return { failure: `there is no job "${name}"` };
  try {
    for (const packet of packetsOf(await job.run(input()), !job.answersWithTree)) port.postMessage(packet);
    return {};
  } catch (error) {
    return { failure: messageOf(error) };
  }
}

parentPort?.on('message', async (name: string) => parentPort?.postMessage(await carryOut(name)));
