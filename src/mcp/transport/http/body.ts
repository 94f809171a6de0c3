import type { IncomingMessage } from 'node:http';
import { joined } from '../../../base/threads/pace.ts';

export const JSON_TYPE: string = 'application/json';
export const EVENTS_TYPE: string = 'text/event-stream';

export function hasType(message: { readonly headers: { readonly 'content-type'?: string } }, type: string): boolean {
  const given = message.headers['content-type'];
  return given === type || given?.split(';', 1)[0]?.trim().toLowerCase() === type;
}

/**
 * The whole body. Past the limit, or once `admits` declines its length, nothing more is kept, and the rest is read away
 * so that the refusal gets through.
 */
export function readBody(
  message: IncomingMessage,
  maxBytes: number,
  admits: (length: number) => boolean = () => true,
): Promise<Buffer | 'too-large' | 'broken'> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    const declared = Number(message.headers['content-length'] ?? 0);
    let length = 0;
    let fits = declared <= maxBytes && admits(declared);
    if (message.destroyed) resolve('broken');
    if (!fits) resolve('too-large');
    message.on('data', (chunk: Buffer) => {
      length += chunk.length;
      fits &&= length <= declared || (length <= maxBytes && admits(length));
      if (fits) chunks.push(chunk);
      else {
        chunks.length = 0;
        resolve('too-large');
      }
    });
    message.on('end', () => resolve(joined(chunks)));
    message.on('error', () => resolve('broken'));
  });
}
