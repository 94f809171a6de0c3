const NEWLINE: number = 0x0a;

/** Bytes kept from each end of a line that is too long to keep whole. */
const EDGE_BYTES: number = 256;

const LONG_LINE_BYTES: number = 8192;

export interface LineHandlers {
  /** `bytes` is the same line undecoded, with its line break if it had one. */
  onLine(line: string, bytes: Buffer): void;
  /** If given, it takes the lines of `LONG_LINE_BYTES` or more, undecoded and in the pieces that they came in. */
  onLongLine?(pieces: readonly Buffer[]): void;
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
    while (from < chunk.length) {
      const end = chunk.indexOf(NEWLINE, from);
      if (end === -1) {
        this.#keep(chunk.subarray(from));
        return;
      }
      if (this.#length === 0 && end - from <= this.#maxBytes) {
        const bytes = end + 1 - from === chunk.length ? chunk : chunk.subarray(from, end + 1);
        this.#deliver([bytes], end - from);
      } else {
        this.#keep(chunk.subarray(from, end));
        this.#endLine(chunk.subarray(end, end + 1));
      }
      from = end + 1;
    }
  }

  /** Ends the line in hand, as at the end of input. */
  flush(): void {
    this.#endLine(Buffer.alloc(0));
  }

  #endLine(lineBreak: Buffer): void {
    const [pieces, length, overflow] = [this.#pieces, this.#length, this.#overflow];
    this.#pieces = [];
    this.#length = 0;
    this.#overflow = undefined;
    if (overflow) this.#handlers.onOverflowEnd?.(overflow.start, overflow.end.toString());
    else if (pieces.length > 0) this.#deliver([...pieces, lineBreak], length);
  }

  #deliver(pieces: readonly Buffer[], length: number): void {
    if (length >= LONG_LINE_BYTES && this.#handlers.onLongLine) {
      this.#handlers.onLongLine(pieces);
      return;
    }
    const bytes = (pieces.length === 1 && pieces[0]) || Buffer.concat(pieces);
    this.#handlers.onLine(bytes.toString('utf8', 0, length), bytes);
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
