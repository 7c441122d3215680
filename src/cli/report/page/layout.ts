import { groupBy } from "../../../util/group.ts";

interface Linked<T> {
  readonly dependencies: readonly T[];
  readonly dependents: readonly T[];
}

export interface Cell {
  readonly column: number;
  readonly row: number;
}

export interface Layout<T> {
  readonly cells: Map<T, Cell>;
  readonly columns: number;
  readonly rows: number;
}

/** This many rows for each column make a picture about the shape of a window. */
const ROWS_PER_COLUMN = 3.5;

/** Gives each node a cell of a grid, to the right of what it depends on. Unconnected parts are packed on shelves. */
export function layOut<T extends Linked<T>>(nodes: ReadonlySet<T>): Layout<T> {
  const parts = connectedParts(nodes)
    .map(layOutPart)
    .sort((a, b) => b.rows - a.rows || b.columns - a.columns);
  const area = parts.reduce((total, part) => total + part.columns * part.rows, 0);
  const width = parts.reduce(
    (most, part) => Math.max(most, part.columns),
    Math.ceil(Math.sqrt(area / ROWS_PER_COLUMN)),
  );
  const cells = new Map<T, Cell>();
  let [left, top, columns, rows] = [0, 0, 0, 0];
  let gap = 0;
  for (const part of parts) {
    if (left + part.columns > width) [left, top, gap] = [0, rows + gap, 0];
    for (const [node, { column, row }] of part.cells) cells.set(node, { column: left + column, row: top + row });
    if (part.cells.size > 1) gap = 0.5;
    left += part.columns;
    columns = Math.max(columns, left);
    rows = Math.max(rows, top + part.rows);
  }
  return { cells, columns, rows };
}

function connectedParts<T extends Linked<T>>(nodes: ReadonlySet<T>): Set<T>[] {
  const waiting = new Set(nodes);
  const parts: Set<T>[] = [];
  for (const start of waiting) {
    // Iterating over a set also visits what is added meanwhile.
    const part = new Set([start]);
    for (const node of part) {
      waiting.delete(node);
      for (const other of [...node.dependencies, ...node.dependents]) if (nodes.has(other)) part.add(other);
    }
    parts.push(part);
  }
  return parts;
}

/** By the length of the longest chain of dependencies. What is in or after a cycle, as old and new edges can form, is last. */
function layersOf<T extends Linked<T>>(part: ReadonlySet<T>): T[][] {
  const unmet = new Map([...part].map((node) => [node, node.dependencies.filter((other) => part.has(other)).length]));
  const depths = new Map([...part].filter((node) => unmet.get(node) === 0).map((node) => [node, 0]));
  for (const [node, depth] of depths) {
    for (const dependent of node.dependents) {
      const left = (unmet.get(dependent) ?? 0) - 1;
      unmet.set(dependent, left);
      if (left === 0) depths.set(dependent, depth + 1);
    }
  }
  return [...groupBy(part, (node) => [depths.get(node) ?? part.size])]
    .sort(([a], [b]) => a - b)
    .map(([, layer]) => layer);
}

/** A tall layer takes several columns, and a long chain continues on a band below. */
function layOutPart<T extends Linked<T>>(part: ReadonlySet<T>): Layout<T> {
  const tallest = Math.max(16, Math.ceil(Math.sqrt(part.size * ROWS_PER_COLUMN)));
  const widest = Math.max(12, Math.ceil(Math.sqrt(part.size)));
  const cells = new Map<T, Cell>();
  const pull = (node: T): number => {
    const rows = node.dependencies.flatMap((other) => cells.get(other)?.row ?? []);
    return rows.reduce((total, row) => total + row, 0) / (rows.length || 1);
  };
  let [column, top, columns, rows] = [0, 0, 0, 0];
  for (const layer of layersOf(part)) {
    // Nodes stay near their dependencies, so that fewer edges cross.
    const sorted = layer.map((node) => ({ node, pull: pull(node) })).sort((a, b) => a.pull - b.pull);
    if (column >= widest) [column, top] = [0, rows + 1];
    for (const [index, { node }] of sorted.entries()) {
      cells.set(node, { column: column + Math.floor(index / tallest), row: top + (index % tallest) });
    }
    column += Math.ceil(layer.length / tallest);
    columns = Math.max(columns, column);
    rows = Math.max(rows, top + Math.min(layer.length, tallest));
  }
  return { cells, columns, rows };
}
