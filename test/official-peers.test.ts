import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client as ClientV2 } from '@modelcontextprotocol/client';
import { StdioClientTransport as StdioV2 } from '@modelcontextprotocol/client/stdio';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as StdioV1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { describe, expect, it } from 'vitest';
import { gatehouseScript, officialServer, temporaryFolder } from './support/command.ts';

const call = (client, name, args = {}) => client.callTool({ name, arguments: args });

const WORK = {
  filesystem: async (client, folder) => [
    await call(client, 'write_file', {
      path: join(folder, 'notes.md'),
      content: '# Notes\n\nRun `npm test` first. é日本🎉\n',
    }),
    await call(client, 'edit_file', { path: join(folder, 'notes.md'), edits: [{ oldText: 'first', newText: 'last' }] }),
    await call(client, 'read_text_file', { path: join(folder, 'notes.md') }),
    await call(client, 'list_directory', { path: folder }),
    await call(client, 'read_text_file', { path: join(folder, 'missing.md') }),
  ],
  memory: async (client) => [
    await call(client, 'create_entities', {
      entities: [{ name: 'Kettle', entityType: 'thing', observations: ['boils water'] }],
    }),
    await call(client, 'search_nodes', { query: 'water' }),
    await call(client, 'delete_entities', { entityNames: ['Kettle'] }),
  ],
  everything: async (client) => {
    const { resources } = await client.listResources();
    return [
      await call(client, 'echo', { message: 'hello' }),
      await call(client, 'get-sum', { a: 2, b: 3 }),
      await call(client, 'get-tiny-image'),
      await call(client, 'get-structured-content', { location: 'Chicago' }),
      await client.listPrompts(),
      await client.getPrompt({ name: 'args-prompt', arguments: { city: 'Oslo' } }),
      await client.listResourceTemplates(),
      resources,
      await Promise.all(resources.map(({ uri }) => client.readResource({ uri }))),
    ];
  },
};

describe.each([
  ['v1', ClientV1, StdioV1],
  ['v2', ClientV2, StdioV2],
])('the official %s client', (_version, Client, Transport) => {
  it.each(Object.keys(WORK))('gets from the %s server through wrap what it gets directly', async (server) => {
    const folder = temporaryFolder();
    const env = { GATEHOUSE_HOME: temporaryFolder(), MEMORY_FILE_PATH: join(folder, 'memory.jsonl') };
    writeFileSync(env.MEMORY_FILE_PATH, '');
    const direct = [officialServer(server), server === 'everything' ? 'stdio' : folder];
    const transcript = async (args) => {
      const client = new Client({ name: 'test', version: '1' });
      await client.connect(new Transport({ command: process.execPath, args, env, stderr: 'ignore' }));
      const seen = [
        client.getServerCapabilities(),
        client.getInstructions(),
        await client.listTools(),
        await WORK[server](client, folder),
      ];
      await client.close();
      return seen;
    };
    const expected = await transcript(direct);
    expect(await transcript([gatehouseScript, 'wrap', '--', process.execPath, ...direct])).toEqual(expected);
  });
});
