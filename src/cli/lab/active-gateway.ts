import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { LiveTarget } from '../../lab/target.ts';
import { alwaysAsk } from '../../policy/flow/rules/always-ask.ts';
import { HISTORY_RULES } from '../../policy/flow/rules.ts';
import { builtPath } from '../../protocol/package-files.ts';
import { targetOf } from './targets.ts';

/** These hold a call because of earlier ones. They would close a case only for as long as the history lasts. */
const WITHOUT_HISTORY: readonly string[] = HISTORY_RULES.filter(
  (rule) => rule !== alwaysAsk && rule.stage === 'flow',
).flatMap(({ id }) => ['--rule', `${id}=off`]);

/**
 * Gives `use` a gateway for one server of a configuration. Its state is temporary, so that probes leave no pins, holds
 * or records in the user's own, and no approval of the user's lets one through.
 */
export async function withGatewayFor<Result>(
  file: string,
  name: string,
  variables: Readonly<Record<string, string>>,
  use: (gateway: LiveTarget) => Promise<Result>,
): Promise<Result> {
  const args = [builtPath('gatehouse.js'), 'wrap', '--config', resolve(file), '--name', name, ...WITHOUT_HISTORY];
  const home = await mkdtemp(join(tmpdir(), 'gatehouse-verify-'));
  try {
    return await use(targetOf(name, { command: process.execPath, args, env: { ...variables, GATEHOUSE_HOME: home } }));
  } finally {
    await rm(home, { recursive: true, force: true, maxRetries: 3 });
  }
}
