import { describe, expect, it } from 'vitest';
import { conformanceNode, REQUIRED_SCENARIOS, runConformance } from './support/conformance.ts';
import { startHttpMock } from './support/mock-server.ts';
import { mockEntry, startServe } from './support/served.ts';

const capabilities = ['tools', 'resources', 'prompts', 'sampling', 'elicitation', 'roots'];
const rules = { 'sampling-after-resource-reads': 'off' };

describe.skipIf(!conformanceNode)('the official conformance suite through serve', () => {
  it.for([
    ['2025-11-25', 'stdio'],
    ['2026-07-28', 'stdio'],
    ['2025-11-25', 'HTTP'],
    ['2026-07-28', 'HTTP'],
  ])(
    'passes every required scenario of %s with the mock behind it on %s',
    { timeout: 180_000 },
    async ([revision, transport], { onTestFinished }) => {
      const overHttp = transport === 'HTTP' ? await startHttpMock() : undefined;
      onTestFinished(() => overHttp?.stop());
      const { url } = await startServe({
        rules,
        servers: { mock: { ...(overHttp ? { url: overHttp.url } : mockEntry()), capabilities } },
      });
      expect(await runConformance(url, revision)).toEqual({
        status: 0,
        passed: new Map(REQUIRED_SCENARIOS).get(revision),
        problems: [],
      });
    },
  );
});
