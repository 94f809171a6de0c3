import type { WireLimits } from '../../../base/limits.ts';
import { accountOf } from '../../../base/threads/job.ts';
import { LARGE } from '../../../base/threads/pace.ts';
import { tooLarge } from '../../protocol/frame.ts';
import type { Sender } from '../sender.ts';
import { readBody } from './body.ts';
import type { Exchange } from './exchange.ts';

/** How many bodies of the greatest size one caller may have open at once. */
const BODIES_AT_ONCE: number = 4;

/** Counts the bytes of each caller's large requests until they are answered, since each is kept in several forms meanwhile. */
export class HeldBodies {
  readonly #bytes: Map<string, number> = new Map();

  /** Undefined if the request broke off or has been refused. Small requests always have room. */
  async read(exchange: Exchange, sender: Sender, limits: WireLimits): Promise<Buffer | undefined> {
    const room = BODIES_AT_ONCE * limits.maxFrameBytes;
    let counted = 0;
    let isFull = false;
    const admits = (length: number): boolean => {
      if (length < LARGE || !exchange.open) return true;
      if (counted === 0) exchange.onClose(() => this.#add(sender, -counted));
      isFull = this.#add(sender, length - counted) > room;
      counted = length;
      return !isFull;
    };
    const body = await readBody(exchange.request, limits.maxFrameBytes, admits);
    if (body !== 'too-large') return body === 'broken' ? undefined : body;
    if (!isFull) return exchange.refuse(413, tooLarge(limits));
    const reason = `the caller's open requests hold more than ${room} bytes (${BODIES_AT_ONCE} times limits.maxFrameBytes)`;
    return exchange.refuse(429, reason, { headers: { 'retry-after': '1' } });
  }

  #add(sender: Sender, bytes: number): number {
    const account = accountOf(sender);
    const held = (this.#bytes.get(account) ?? 0) + bytes;
    if (held > 0) this.#bytes.set(account, held);
    else this.#bytes.delete(account);
    return held;
  }
}
