/** The bytes in a row of weights, or in a word's topic vector. */
export const ROW_LENGTH: number = 16;

/** Flipping its top bit makes a signed byte 128 greater, and never negative. */
const UNSIGN: number = 0x80808080 | 0;
const ALTERNATE_BYTES: number = 0x00ff00ff;
/** So many bytes add up within 16 bits. */
const ROWS_AT_ONCE: number = 256;

/** The sums of the columns of some rows of signed bytes. */
export class RowSums {
  readonly #sums: Int32Array = new Int32Array(ROW_LENGTH);
  #rowCount = 0;

  get rowCount(): number {
    return this.#rowCount;
  }

  at(column: number): number {
    return (this.#sums[column] ?? 0) - 128 * this.#rowCount;
  }

  clear(): void {
    // `fill` is a call into the runtime, which costs more than these few stores.
    for (let column = 0; column < ROW_LENGTH; column++) this.#sums[column] = 0;
    this.#rowCount = 0;
  }

  /** Adds the rows that `rows[from]` up to `rows[to]` name. `table` is a view of the bytes, four at a time. */
  add(table: Int32Array, rows: Int32Array, from: number, to: number): void {
    for (let start = from; start < to; start += ROWS_AT_ONCE) {
      const end = Math.min(start + ROWS_AT_ONCE, to);
      for (let column = 0; column < ROW_LENGTH; column += 8) this.#addEightColumns(table, rows, start, end, column);
    }
    this.#rowCount += to - from;
  }

  /** Each integer carries two sums, which stands in for the vector instructions that JavaScript lacks. */
  #addEightColumns(table: Int32Array, rows: Int32Array, from: number, to: number, column: number): void {
    let lowEven = 0;
    let lowOdd = 0;
    let highEven = 0;
    let highOdd = 0;
    for (let at = from; at < to; at++) {
      const word = (Math.imul(rows[at] ?? 0, ROW_LENGTH) + column) >> 2;
      const low = (table[word] ?? 0) ^ UNSIGN;
      const high = (table[word + 1] ?? 0) ^ UNSIGN;
      lowEven = (lowEven + (low & ALTERNATE_BYTES)) | 0;
      lowOdd = (lowOdd + ((low >> 8) & ALTERNATE_BYTES)) | 0;
      highEven = (highEven + (high & ALTERNATE_BYTES)) | 0;
      highOdd = (highOdd + ((high >> 8) & ALTERNATE_BYTES)) | 0;
    }
    const sums = this.#sums;
    addPair(sums, column, lowEven);
    addPair(sums, column + 1, lowOdd);
    addPair(sums, column + 4, highEven);
    addPair(sums, column + 5, highOdd);
  }
}

function addPair(sums: Int32Array, column: number, pair: number): void {
  sums[column] = (sums[column] ?? 0) + (pair & 0xffff);
  sums[column + 2] = (sums[column + 2] ?? 0) + (pair >>> 16);
}
