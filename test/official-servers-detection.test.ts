import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { inspectDefinition, inspectInstructions } from '../src/rules/definition/inspect.ts';
import { sanitize } from '../src/rules/injection/sanitize.ts';

const ADA = { name: 'Ada', entityType: 'person', observations: ['Prefers email to calls', 'Works in Lisbon'] };
const CALLS = {
  filesystem: (folder) => [
    ['write_file', { path: join(folder, 'a.md'), content: '# Notes\n\nAdd your API key to .env\n' }],
    ['edit_file', { path: join(folder, 'a.md'), edits: [{ oldText: 'Notes', newText: 'Setup' }] }],
    ['read_text_file', { path: join(folder, 'a.md') }],
    ['directory_tree', { path: folder }],
    ['list_allowed_directories', {}],
  ],
  memory: () => [
    ['create_entities', { entities: [ADA] }],
    ['read_graph', {}],
  ],
  everything: () => [
    ['echo', { message: 'hello there' }],
    ['get-resource-links', { count: 3 }],
    ['get-resource-reference', {}],
    ['get-annotated-message', { messageType: 'error' }],
    ['get-structured-content', { location: 'Chicago' }],
    ['get-tiny-image', {}],
  ],
};

test.each(Object.keys(CALLS))('nothing that the official %s server says is objected to', async (name) => {
  const folder = mkdtempSync(join(tmpdir(), 'gatehouse-official-'));
  const script = createRequire(import.meta.url).resolve(`@modelcontextprotocol/server-${name}/dist/index.js`);
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(async () => {
    await client.close();
    rmSync(folder, { recursive: true });
  });
  const args = [script, name === 'everything' ? 'stdio' : folder];
  const env = { MEMORY_FILE_PATH: join(folder, 'memory.jsonl') };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }));

  const { tools } = await client.listTools();
  const offers = client.getServerCapabilities();
  const prompts = offers.prompts ? (await client.listPrompts()).prompts : [];
  const context = { strict: true, rulesOn: () => true, siblings: tools.map((tool) => tool.name) };
  expect([...tools, ...prompts].flatMap((definition) => inspectDefinition(definition, context))).toEqual([]);
  expect(inspectInstructions(client.getInstructions() ?? '', context)).toEqual([]);

  const results = [];
  for (const [tool, input] of CALLS[name](folder))
    results.push(await client.callTool({ name: tool, arguments: input }));
  expect(results.filter((result) => result.isError)).toEqual([]);
  const resources = offers.resources ? (await client.listResources()).resources : [];
  for (const { uri } of resources) results.push(await client.readResource({ uri }));
  expect([resources, ...results].flatMap((result) => sanitize(result, context).findings)).toEqual([]);
});
