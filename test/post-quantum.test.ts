import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { bundleFixture } from './support/bundle-fixture.ts';
import { newerNode } from './support/newer-node.ts';
import { makeCertificates } from './support/tls-certificates.ts';

const HYBRID = 'X25519MLKEM768';
const node = await newerNode();

describe.skipIf(!node)('post-quantum key exchange, on Node 24', () => {
  let [folder, script, certificates] = [];
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'gh-test-'));
    script = await bundleFixture('test/support/post-quantum-scenarios.ts', folder);
    certificates = await makeCertificates();
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  async function observe(scenario) {
    const running = promisify(execFile)(node, [script, scenario], { timeout: 50_000 });
    running.child.stdin.end(JSON.stringify(certificates));
    return JSON.parse((await running).stdout);
  }

  test('Q1: the hybrid is negotiated and reported, whatever order the client lists', async () => {
    expect(await observe('Q1')).toEqual({
      ourselves: { worked: true, groups: [HYBRID], listener: [HYBRID], warnings: [] },
      hybridFirst: HYBRID,
      classicalFirst: HYBRID,
      classicalOnly: 'X25519',
      oldProtocol: 'classical (TLSv1.2)',
      stockServer: { worked: true, groups: [HYBRID] },
      classicalServer: { worked: true, groups: ['P-256'] },
    });
  });

  test('Q2: when it is required, a peer with only classical groups or TLS 1.2 fails the handshake', async () => {
    expect(await observe('Q2')).toEqual({
      ourselves: { worked: true, groups: [HYBRID] },
      classicalClient: 'failed',
      oldClient: 'failed',
      classicalServer: { worked: false, groups: [] },
      oldServer: { worked: false, groups: [] },
    });
  });

  test('Q3: a share corrupted in either direction fails the connection, and nothing is tried in its place', async () => {
    const failed = { worked: false, corrupted: 1, connections: 1, handshakes: [] };
    expect(await observe('Q3')).toEqual([failed, failed]);
  });

  test('Q4: none of a hundred handshakes at once is downgraded', async () => {
    const all = Array(100).fill(HYBRID);
    expect(await observe('Q4')).toEqual({ link: all, listener: all });
  });

  test('Q5: three hundred streams stay open, and a hello in small, delayed segments works beside them', async () => {
    expect(await observe('Q5')).toEqual({ completed: 300, segmented: { worked: true, groups: [HYBRID] } });
  });
});
