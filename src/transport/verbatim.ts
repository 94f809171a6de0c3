import type { Message } from '../protocol/messages.ts';

/** Makes its argument the `this` of a subclass, which can then give a private field to an object that it did not make. */
class Adopting {
  constructor(object: object) {
    // biome-ignore lint/correctness/noConstructorReturn: that is all this class is for
    return object;
  }
}

/**
 * The line that a message arrived as, so that it can go on without being written anew. Nothing mutates a message, and
 * no copy of one takes a private field along, so a message that has a line still means what the line says. A `WeakMap`
 * would do the same, at nearly the cost of serialising.
 */
export class Verbatim extends Adopting {
  readonly #bytes: Buffer;

  private constructor(message: Message, bytes: Buffer) {
    super(message);
    this.#bytes = bytes;
  }

  /**
   * The parser has refused what two parsers could read differently. Left to refuse here are a character that some
   * readers take for the end of a line, and bytes that are not UTF-8, which we judged as replacement characters.
   */
  static keep(message: Message, line: string, bytes: Buffer): void {
    if (bytes[bytes.length - 1] === 0x0a && !line.includes('\r') && !line.includes('\ufffd'))
      new Verbatim(message, bytes);
  }

  /** With its line break. */
  static of(message: object): Buffer | undefined {
    return #bytes in message ? message.#bytes : undefined;
  }
}
