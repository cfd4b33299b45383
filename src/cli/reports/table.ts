import { printable } from '../../documents/diagnostic.js';
import type { Colours } from '../terminal.js';

/** Columns as kubectl prints them. */
export function tableOf(header: readonly string[], rows: readonly string[][], { bold }: Colours): string {
  const cells = [header, ...rows].map((row) => row.map(printable));
  const widths = header.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  const lines = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  return lines.map((line, index) => (index === 0 ? bold(line) : line)).join('\n');
}
