import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{src,test,eval}/**/*.test.ts'],
    globalSetup: ['test/support/build-first.ts'],
    setupFiles: ['test/support/seed-properties.ts'],
    reporters: ['default', './test/support/tally-reporter.ts'],
    sequence: { shuffle: true },
    // Many tests wait on child processes, so more workers than cores still pays on a small machine.
    maxWorkers: 3,
    // Only what runs inside the test process is counted, so the floor is on the layers that are tested there.
    coverage: {
      enabled: Boolean(process.env.CI),
      include: ['src/{protocol,rules}/**/*.ts'],
      reporter: ['text-summary'],
      thresholds: { lines: 90, branches: 80 },
    },
    expect: { poll: { timeout: 30_000 } },
    testTimeout: 60_000,
    hookTimeout: 180_000,
  },
});
