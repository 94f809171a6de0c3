const SEPARATORS: readonly string[] = ['|', '\t', ',', ';'];

/** Up to three words. A sentence with commas in it has longer pieces, and heads no table. */
const COLUMN_NAME: RegExp = /^\S{0,40}(?: \S{1,40}){0,2}$/;

function cellsOf(line: string, separator: string): readonly string[] {
  const cells = [''];
  for (const [index, piece] of line.split('"').entries()) {
    const [first = '', ...rest] = index % 2 === 1 ? [piece] : piece.split(separator);
    cells[cells.length - 1] += first;
    for (const cell of rest) cells.push(cell);
  }
  return cells.map((cell) => cell.trim());
}

/** Each cell of the CSV, TSV and Markdown tables in a text, with the name of its column. A table ends at a line without cells. */
export function* tableCells(text: string): Generator<readonly [column: string, cell: string]> {
  const lines = text.split('\n');
  for (const separator of SEPARATORS.filter((candidate) => text.includes(candidate))) {
    let header: readonly string[] = [];
    for (const line of lines) {
      const cells = cellsOf(line, separator);
      if (cells.length < 2) header = [];
      else if (cells.length === header.length) yield* cells.map((cell, index) => [header[index] ?? '', cell] as const);
      else if (header.length === 0 && cells.every((cell) => COLUMN_NAME.test(cell))) header = cells;
    }
  }
}
