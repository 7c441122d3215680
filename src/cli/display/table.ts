import type { Paint } from "./style.ts";
import { pad, printable, widthOf } from "./text.ts";

/** Aligned columns. Nothing is cut: the last column may run on. */
export function tableLines(header: readonly string[], rows: readonly (readonly string[])[], paint: Paint): string[] {
  const cells = [header, ...rows].map((row) => row.map(printable));
  const widths = header.map((_, column) => cells.reduce((most, row) => Math.max(most, widthOf(row[column] ?? "")), 0));
  return cells.map((row, index) => {
    const padded = row.map((cell, column) => (column < header.length - 1 ? pad(cell, widths[column] ?? 0) : cell));
    return paint(index === 0 ? "bold" : "plain", padded.join("  ").trimEnd());
  });
}
