import { setTimeout as delay } from 'node:timers/promises';
import type { FrameFault } from '../protocol/frame.ts';
import type { WireLimits } from '../protocol/limits.ts';
import { LineSplitter } from '../protocol/lines.ts';
import type { Link, Receiver } from '../protocol/peer.ts';
import { LineChannel } from './line-channel.ts';
import { type ProcessSpec, ProcessTree } from './process-tree.ts';

export interface StdioLinkOptions {
  /** For error messages. */
  readonly name: string;
  readonly process: ProcessSpec;
  /** The same process, if it has been started already. */
  readonly started?: ProcessTree;
  readonly limits: WireLimits;
  readonly keepIds?: boolean;
  /** Each line of the server's stderr, not yet redacted. */
  onStderr?(line: string): void;
  onFault?(fault: FrameFault): void;
}

const MAX_STDERR_LINE_BYTES: number = 64 * 1024;

/** How long the last output of a process that has exited may take to arrive, if a grandchild holds the pipe open. */
const LAST_WORDS_MS: number = 100;

/** Starts a stdio server. The link ends, and takes the whole process tree with it, when the server exits. */
export function openStdioLink(options: StdioLinkOptions, client: Receiver): Link {
  const { name, limits, keepIds, onFault, onStderr } = options;
  const tree = options.started ?? new ProcessTree(options.process);
  const { stdin, stdout, stderr } = tree.child;
  const channel = new LineChannel({ remote: 'server', input: stdout, output: stdin, limits, keepIds, onFault });
  const { connection } = channel;
  channel.start(client);

  const errorLines = new LineSplitter(MAX_STDERR_LINE_BYTES, {
    onLine: (line): void => onStderr?.(line),
    onOverflow: (): void => onStderr?.(`[a line longer than ${MAX_STDERR_LINE_BYTES} bytes was left out]`),
  });
  stderr.on('data', (chunk: Buffer) => errorLines.push(chunk));
  tree.releaseOutput();
  const stderrClosed = stderr.closed || new Promise((resolve) => stderr.once('close', resolve));

  void channel.inputEnded.then(() => tree.stop());
  const ended = tree.exited.then(async (cause): Promise<string> => {
    await Promise.race([Promise.all([channel.inputEnded, stderrClosed]), delay(LAST_WORDS_MS, 0, { ref: false })]);
    errorLines.flush();
    const reason = `Server "${name}" ${cause}`;
    connection.end(reason);
    return reason;
  });
  const released = ended.then(async (): Promise<void> => {
    await tree.stop();
    for (const stream of [stdin, stdout, stderr]) stream.destroy();
  });

  return {
    ended,
    request: connection.request.bind(connection),
    notify: connection.notify.bind(connection),
    congestion: connection.congestion.bind(connection),
    close: (): Promise<void> => tree.stop().then(() => released),
  };
}
