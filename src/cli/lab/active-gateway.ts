import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { LiveTarget } from '../../lab/target.ts';
import { builtPath } from '../../protocol/package-files.ts';
import { targetOf } from './targets.ts';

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
  const home = await mkdtemp(join(tmpdir(), 'gatehouse-verify-'));
  const args = [builtPath('gatehouse.js'), 'wrap', '--config', resolve(file), '--name', name];
  try {
    return await use(targetOf(name, { command: process.execPath, args, env: { ...variables, GATEHOUSE_HOME: home } }));
  } finally {
    await rm(home, { recursive: true, force: true, maxRetries: 3 });
  }
}
