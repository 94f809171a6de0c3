import { describe, expect, onTestFinished, test } from 'vitest';
import { conformanceNode, REQUIRED_SCENARIOS, runConformance } from './support/conformance.ts';
import { startHttpMock } from './support/mock-server.ts';

describe.skipIf(!conformanceNode)('the official conformance suite', { timeout: 180_000 }, () => {
  test.each(REQUIRED_SCENARIOS)('the mock passes what %s requires: %i scenarios', async (revision, count) => {
    const mock = await startHttpMock();
    onTestFinished(mock.stop);
    expect(await runConformance(mock.url, revision)).toEqual({ status: 0, passed: count, problems: [] });
  });
});
