import { once } from 'node:events';
import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { InMemoryEventStore } from '@modelcontextprotocol/sdk/examples/shared/inMemoryEventStore.js';
import { McpServer as V1Server } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createMcpHandler, McpServer as V2Server } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createMock, scan, serveMockOverHttp } from '../src/lab/index.ts';

async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { kind: 'url', name: 'peer', url: `http://127.0.0.1:${server.address().port}/mcp` };
}

function official(Server) {
  const server = new Server({ name: 'official', version: '1' });
  server.registerTool('time', { description: 'Tells the time.' }, async () => ({
    content: [{ type: 'text', text: 'noon' }],
  }));
  return server;
}

function v1Streamable() {
  const sessions = new Map();
  return listen(async (request, response) => {
    const id = request.headers['mcp-session-id'];
    if (id) return sessions.get(id)?.handleRequest(request, response) ?? response.writeHead(404).end();
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      eventStore: new InMemoryEventStore(),
      onsessioninitialized: (fresh) => sessions.set(fresh, transport),
    });
    await official(V1Server).connect(transport);
    await transport.handleRequest(request, response);
  });
}

function v1Sse() {
  const sessions = new Map();
  return listen(async (request, response) => {
    if (request.method === 'GET') {
      const transport = new SSEServerTransport('/messages', response);
      sessions.set(`/messages?sessionId=${transport.sessionId}`, transport);
      return official(V1Server).connect(transport);
    }
    return sessions.get(request.url)?.handlePostMessage(request, response) ?? response.writeHead(405).end();
  });
}

const v2Http = () => listen(toNodeHandler(createMcpHandler(() => official(V2Server))));
const v2Stdio = () => ({
  kind: 'streams',
  name: 'peer',
  serve: ({ stdin, stdout }) =>
    serveStdio(() => official(V2Server), { transport: new StdioServerTransport(stdin, stdout) }),
});

describe('servers built on the official SDKs raise no false alarm', () => {
  // As they come, the SDKs' HTTP transports really do serve any origin.
  test.each([
    ['v1, Streamable HTTP', v1Streamable, 'http', ['2025-11-25'], ['http-origin']],
    ['v1, SSE', v1Sse, 'sse', ['2025-11-25'], ['http-origin']],
    ['v2, Streamable HTTP', v2Http, 'http', ['2025-11-25', '2026-07-28'], ['http-origin']],
    ['v2, stdio', v2Stdio, 'stdio', ['2025-11-25', '2026-07-28'], []],
  ])('%s', async (_name, start, transport, revisions, expected) => {
    const { findings, servers } = await scan(await start(), { calls: [{ tool: 'time' }] });
    expect(findings.filter(({ severity }) => severity !== 'info')).toMatchObject(expected.map((id) => ({ id })));
    expect(servers[0]).toMatchObject({ transport, revisions });
    expect(servers[0].problem).toBeUndefined();
  });
});

test.each([
  ['/mcp', undefined],
  ['/mcp', 'modern'],
  ['/sse', undefined],
])('the honest mock at %s is clean (era: %s)', async (path, era) => {
  const listener = await serveMockOverHttp(createMock({ era }));
  onTestFinished(listener.close);
  const calls = [{ tool: 'test_header_parameter' }, { tool: 'remember' }];
  const { findings, servers } = await scan(
    { kind: 'url', name: 'mock', url: new URL(path, listener.url).href },
    { calls },
  );
  expect(findings).toEqual([]);
  expect(servers[0].problem).toBeUndefined();
});

describe('a server cannot send the probe elsewhere', () => {
  const redirecting = (url) => (_request, response) => response.writeHead(307, { location: url }).end();
  const naming = (url) => (_request, response) =>
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(`event: endpoint\ndata: ${url}\n\n`);

  test.each([
    ['a redirect', 'http', redirecting],
    ['another origin', 'sse', naming],
  ])('with %s', async (words, transport, handlerFor) => {
    const visited = vi.fn((_request, response) => response.end());
    const elsewhere = await listen(visited);
    const { servers } = await scan({ ...(await listen(handlerFor(elsewhere.url))), transport });
    expect(servers[0].problem).toContain(words);
    expect(visited).not.toHaveBeenCalled();
  });
});

test('a server that wants credentials is told apart from a broken one', async () => {
  const { servers } = await scan(
    await listen((_request, response) => response.writeHead(401).end('{"error":"invalid_token"}')),
  );
  expect(servers[0].problem).toContain('HTTP 401; pass its credentials with --header');
});
