import { DEFAULT_LIMITS } from '../../src/protocol/limits.ts';
import { serveStdio } from '../../src/transport/stdio-server.ts';
import { scriptedPeer } from './scripted-peer.ts';

await serveStdio(scriptedPeer, { input: process.stdin, output: process.stdout, limits: DEFAULT_LIMITS });
