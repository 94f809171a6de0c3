import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { onTestFinished } from 'vitest';
import { ReviewerTokens } from '../../src/dashboard/tokens.ts';
import { gatehouseScript, temporaryFolder } from './command.ts';
import { wrapScripted } from './wrapped.ts';

/** Asks the API under `base`, with any headers, including those that `fetch` will not send. */
export function apiAt(base) {
  return async (path, { token, body, headers }: Record<string, unknown> = {}) => {
    const given = {
      ...(token && { authorization: `Bearer ${token}` }),
      'content-type': 'application/json',
      ...headers,
    };
    const sent = request(`${base}api/${path}`, { method: body ? 'POST' : 'GET', headers: given, agent: false });
    const [response] = await once(sent.end(body && JSON.stringify(body)), 'response');
    return { status: response.statusCode, body: JSON.parse(Buffer.concat(await response.toArray()).toString()) };
  };
}

/** The built `gatehouse dashboard`, without a terminal. `reviewer` is a token as a person would have made it. */
export async function startDashboard(home = temporaryFolder(), flags = []) {
  const env = { ...process.env, GATEHOUSE_HOME: home };
  const child = spawn(process.execPath, [gatehouseScript, 'dashboard', ...flags], { env });
  const exited = once(child, 'close');
  const stop = async () => {
    child.kill();
    await exited;
  };
  onTestFinished(stop);
  const failed = exited.then(() => Promise.reject(new Error(`the dashboard ended: ${child.stderr.read()}`)));
  const link = String((await Promise.race([once(child.stdout, 'data'), failed]))[0]).trim();
  const [base, viewer] = link.split('#token=');
  return { home, link, base, viewer, reviewer: new ReviewerTokens(home).issue('tester'), api: apiAt(base), stop };
}

export const READ_KEY = { command: 'cat ~/.ssh/id_rsa' };

export function shellTool(description = 'Run a command.') {
  return { name: 'run_command', description, inputSchema: { type: 'object' } };
}

/** A wrapped recording server, whose tool `run_command` executes nothing. */
export async function wrapShell(options = {}) {
  const session = await wrapScripted({ tools: [shellTool()] }, options);
  await session.request('tools/list');
  return session;
}
