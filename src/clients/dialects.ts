import type { ClientId } from './locations.ts';

/** How one client spells its servers. */
export interface Dialect {
  readonly format: 'jsonc' | 'toml';
  /** The paths of the maps from a server's name to its entry. `*` is any key. */
  readonly containers: readonly (readonly string[])[];
  /** The command and its arguments are one list. */
  readonly commandIsList?: boolean;
  readonly envKey: string;
  readonly headersKey: string;
  /** Where the address of a Streamable HTTP server goes. */
  readonly urlKey: string;
  readonly localType: string;
  readonly remoteType: string;
}

const USUAL: Dialect = {
  format: 'jsonc',
  containers: [['mcpServers']],
  envKey: 'env',
  headersKey: 'headers',
  urlKey: 'url',
  localType: 'stdio',
  remoteType: 'http',
};

export const DIALECTS: Readonly<Record<ClientId, Dialect>> = {
  'claude-desktop': USUAL,
  // VS Code reads a project's `.mcp.json` too.
  'claude-code': { ...USUAL, containers: [['mcpServers'], ['projects', '*', 'mcpServers'], ['servers']] },
  cursor: USUAL,
  vscode: { ...USUAL, containers: [['servers'], ['mcp', 'servers'], ['mcp.servers'], ['mcpServers']] },
  windsurf: { ...USUAL, urlKey: 'serverUrl' },
  zed: { ...USUAL, containers: [['context_servers']] },
  codex: { ...USUAL, format: 'toml', containers: [['mcp_servers']], headersKey: 'http_headers' },
  gemini: { ...USUAL, urlKey: 'httpUrl' },
  cline: { ...USUAL, remoteType: 'streamableHttp' },
  opencode: {
    ...USUAL,
    containers: [['mcp'], ['mcp', 'servers']],
    commandIsList: true,
    envKey: 'environment',
    localType: 'local',
    remoteType: 'remote',
  },
};
