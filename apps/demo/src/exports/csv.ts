export type Cell = string | number;

// A spreadsheet runs a cell that starts so as a formula, quoted or not.
const FORMULA = /^\s*[=+\-@＝＋－＠]/;

/** Rows as RFC 4180 CSV, in which a spreadsheet runs no string. */
export function toCsv(rows: readonly (readonly Cell[])[]): string {
  return rows.map((row) => `${row.map(field).join(',')}\r\n`).join('');
}

function field(cell: Cell): string {
  if (typeof cell === 'number') return String(cell);
  const text = FORMULA.test(cell) ? `'${cell}` : cell;
  return `"${text.replaceAll('"', '""')}"`;
}
