import { expect, test } from "vitest";
import { layOut } from "../../../src/cli/report/page/layout.ts";

interface Node {
  dependencies: Node[];
  dependents: Node[];
}

function graph(size: number, needs: (index: number) => number[]) {
  const nodes = Array.from({ length: size }, (): Node => ({ dependencies: [], dependents: [] }));
  for (const [index, node] of nodes.entries()) {
    node.dependencies = needs(index).flatMap((other) => nodes[other] ?? []);
    for (const needed of node.dependencies) needed.dependents.push(node);
  }
  return nodes;
}

test.each<[string, (index: number) => number[]]>([
  ["no edges", () => []],
  ["one chain", (index) => [index - 1]],
  ["one hub", (index) => (index > 0 ? [0] : [])],
  ["short chains", (index) => (index % 3 ? [index - 1] : [])],
  ["a cycle", (index) => [(index + 1) % 2000]],
])("2,000 nodes with %s get a cell each, in a picture of a usable shape", (_, needs) => {
  const { cells, columns, rows } = layOut(new Set(graph(2000, needs)));
  expect(new Set([...cells.values()].map(({ column, row }) => `${column} ${row}`)).size).toBe(2000);
  expect(Math.max(columns, rows)).toBeLessThan(150);
});

test("a node is to the right of all that it depends on", () => {
  const nodes = graph(4, (index) => [[1, 3], [2], [3], []][index]!);
  const { cells } = layOut(new Set(nodes));
  expect(nodes.map((node) => cells.get(node)!.column)).toEqual([3, 2, 1, 0]);
});
