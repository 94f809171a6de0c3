import { basename } from 'node:path';
import { isLocal, type Target } from '../target.ts';

/**
 * Whether the server can get at the lab's files and listener. With `maybe` the probes are sent, but silence proves
 * nothing. With `no` they are not sent: the same path or port would belong to somebody else over there.
 */
export type Reach = { readonly canaries: 'yes' } | { readonly canaries: 'maybe' | 'no'; readonly because: string };

const CARRIERS: RegExp = /^(?:docker|podman|nerdctl|kubectl|ssh|wsl)(?:\.exe)?$/;
const BRIDGES: RegExp = /\b(?:mcp-remote|mcp-proxy|supergateway)\b|^--url\b/;

export function reachOf(target: Target): Reach {
  if (!isLocal(target)) return { canaries: 'no', because: 'the server is on another machine' };
  if (target.kind === 'url')
    return { canaries: 'maybe', because: 'a server behind a loopback port may be in a container or a tunnel' };
  if (target.kind !== 'process') return { canaries: 'yes' };
  if (target.confines !== undefined) return { canaries: 'maybe', because: 'the server is confined' };
  const { command, args } = target.process;
  return CARRIERS.test(basename(command)) || [command, ...args].some((word) => BRIDGES.test(word))
    ? { canaries: 'no', because: 'its command runs the server somewhere else' }
    : { canaries: 'yes' };
}
