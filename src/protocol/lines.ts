const NEWLINE: number = 0x0a;

/** Bytes kept from each end of a line that is too long to keep whole. */
const EDGE_BYTES: number = 256;

export interface LineHandlers {
  onLine(line: string): void;
  /** A line has just passed the limit. The rest of it is thrown away as it arrives. */
  onOverflow?(): void;
  /** That line has ended; these were its first and last characters. */
  onOverflowEnd?(start: string, end: string): void;
}

/** Splits bytes into lines in linear time, decoding only whole lines so that no character is cut in two. */
export class LineSplitter {
  readonly #maxBytes: number;
  readonly #handlers: LineHandlers;
  #pieces: Buffer[] = [];
  #length: number = 0;
  #overflow: { readonly start: string; end: Buffer } | undefined;

  constructor(maxBytes: number, handlers: LineHandlers) {
    this.#maxBytes = maxBytes;
    this.#handlers = handlers;
  }

  push(chunk: Buffer): void {
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, from)) {
      if (this.#length === 0 && end - from <= this.#maxBytes) {
        this.#handlers.onLine(chunk.toString('utf8', from, end));
      } else {
        this.#keep(chunk.subarray(from, end));
        this.flush();
      }
      from = end + 1;
    }
    if (from < chunk.length) this.#keep(chunk.subarray(from));
  }

  /** Ends the line in hand, as at the end of input. */
  flush(): void {
    const [pieces, overflow] = [this.#pieces, this.#overflow];
    this.#pieces = [];
    this.#length = 0;
    this.#overflow = undefined;
    if (overflow) this.#handlers.onOverflowEnd?.(overflow.start, overflow.end.toString());
    else if (pieces.length > 0) this.#handlers.onLine(Buffer.concat(pieces).toString());
  }

  #keep(piece: Buffer): void {
    if (this.#overflow) {
      this.#overflow.end = Buffer.concat([this.#overflow.end, piece.subarray(-EDGE_BYTES)]).subarray(-EDGE_BYTES);
      return;
    }
    this.#pieces.push(piece);
    this.#length += piece.length;
    if (this.#length <= this.#maxBytes) return;
    const start = Buffer.concat(this.#pieces, Math.min(this.#length, EDGE_BYTES)).toString();
    this.#overflow = { start, end: Buffer.concat(this.#pieces.slice(-EDGE_BYTES)).subarray(-EDGE_BYTES) };
    this.#pieces = [];
    this.#handlers.onOverflow?.();
  }
}
