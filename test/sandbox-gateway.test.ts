import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { createSandbox } from '../src/sandbox/sandbox.ts';
import { gatehouse, gatehouseScript, officialServer, temporaryFolder } from './support/command.ts';
import { backends, canaryFile, hasBubblewrap, sharedHome } from './support/sandbox.ts';
import { connectOfficial, startServe } from './support/served.ts';

describe.each(backends)('execute_code over HTTP on %s', (backend) => {
  beforeAll(async () => {
    if (backend === 'wasm') {
      await createSandbox({ backend }, { home: sharedHome, env: {} }).run({ language: 'python', code: '' });
    }
  });

  function start() {
    const home = temporaryFolder();
    if (backend === 'wasm') cpSync(join(sharedHome, 'sandbox'), join(home, 'sandbox'), { recursive: true });
    return startServe({ sandbox: { enabled: true, backend, timeoutMs: 30_000 } }, { home });
  }

  it('E2: a destructive command is refused, and logged BLOCKED under its request id', async () => {
    const served = await start();
    const client = await connectOfficial(served.url);
    // Never reached, so it would do nothing even if the code ran.
    const code = 'import os\nif False: os.system("rm -rf /")';
    const refusal = await client.callTool({ name: 'execute_code', arguments: { code } }).catch((error) => error);
    expect(refusal.code).toBe(-32602);
    const record = (await served.log()).find(({ id }) => id === refusal.data.event);
    expect(record).toMatchObject({ status: 'BLOCKED', tool: 'execute_code', request_id: 1 });
  });

  it('E3: print(2+2) gives 4 to clients of both eras, and is logged SUCCESS', async () => {
    const served = await start();
    for (const era of ['legacy', 'modern']) {
      const client = await connectOfficial(served.url, era);
      expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['execute_code']);
      const result = await client.callTool({ name: 'execute_code', arguments: { code: 'print(2+2)' } });
      expect(result.structuredContent).toMatchObject({ status: 'success', exit_code: 0, logs: '4\n', backend });
      expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
    }
    const calls = (await served.log()).filter(({ tool }) => tool === 'execute_code');
    expect(calls.map(({ status }) => status)).toEqual(['SUCCESS', 'SUCCESS']);
  });
});

describe.skipIf(!hasBubblewrap)('the official filesystem server, started with / as its root', () => {
  async function expectConfined(client, inside, outside) {
    const readFile = ({ path }) => client.callTool({ name: 'read_text_file', arguments: { path } });
    expect((await readFile(inside)).content[0].text).toBe(inside.secret);
    expect(await readFile(outside)).toMatchObject({
      isError: true,
      content: [{ text: expect.stringMatching(/ENOENT|not exist/) }],
    });
  }

  it('reads only the granted folder under wrap --sandbox', async () => {
    const [inside, outside] = [canaryFile(), canaryFile()];
    const server = ['node', officialServer('filesystem'), '/'];
    const args = [gatehouseScript, 'wrap', '--sandbox', '--allow-read', inside.folder, '--', ...server];
    const env = { GATEHOUSE_HOME: temporaryFolder() };
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }));
    onTestFinished(() => client.close());
    await expectConfined(client, inside, outside);
  });

  it('reads only the granted folder under serve', async () => {
    const [inside, outside] = [canaryFile(), canaryFile()];
    const files = { command: 'node', args: [officialServer('filesystem'), '/'], sandbox: { read: [inside.folder] } };
    const served = await startServe({ servers: { files } });
    await expectConfined(await connectOfficial(`${served.url}/files`), inside, outside);
  });

  it('is not started at all where nothing can confine it', async () => {
    const args = ['wrap', '--sandbox', '--', process.execPath, officialServer('filesystem'), '/'];
    const { status, stderr } = await gatehouse(args, { env: { PATH: temporaryFolder() } });
    expect([status, stderr]).toEqual([2, expect.stringContaining('install the package "bubblewrap"')]);
  });
});
