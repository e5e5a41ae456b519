import { stdout } from 'node:process';
import type { Output } from './output.js';

const GAP = '  ';
const NARROWEST_CUT = 24;

/** Prints rows in columns. At a terminal, the last column is cut to fit. */
export function printTable(output: Output, rows: readonly (readonly string[])[]): void {
  const cells = rows.map((row) => row.map((cell) => output.oneLine(cell)));
  const widths: number[] = [];
  for (const row of cells) {
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  }
  const lines = cells.map((row) => {
    const start = row.slice(0, -1).map((cell, column) => cell.padEnd(widths[column]!) + GAP);
    const room = stdout.columns ? stdout.columns - start.join('').length : Infinity;
    return (start.join('') + cut(row.at(-1)!, Math.max(room, NARROWEST_CUT))).trimEnd();
  });
  output.print(lines.join('\n'));
}

function cut(text: string, width: number): string {
  const characters = [...text];
  return characters.length > width ? `${characters.slice(0, width - 1).join('')}…` : text;
}
