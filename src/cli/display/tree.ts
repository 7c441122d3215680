import { isNamedByAddress, MODULE_TYPE } from "../../model/terraform.ts";
import { packageOf } from "../../model/urn.ts";
import { groupBy } from "../../util/group.ts";
import type { Row } from "./progress.ts";

export interface Node<T> {
  readonly order: number;
  readonly parent: T | undefined;
}

export interface Branch<T = Row> {
  readonly node: T;
  readonly depth: number;
  /** The lines to its left: `│  ├─ `. */
  readonly guide: string;
}

/** Deeper nodes are indented no further, so that their names keep some room. */
const MAX_INDENT = 8;

export function withAncestors<T extends Node<T>>(nodes: Iterable<T>): Set<T> {
  const all = new Set<T>();
  for (const start of nodes) {
    for (let node: T | undefined = start; node && !all.has(node); node = node.parent) all.add(node);
  }
  return all;
}

/** Nodes from the top down. One whose parent is left out hangs from its nearest ancestor that is not. */
export function arrange<T extends Node<T>>(nodes: ReadonlySet<T>): Branch<T>[] {
  const lastFirst = [...nodes].sort((a, b) => b.order - a.order);
  const children = groupBy(lastFirst, (node) => {
    let above = node.parent;
    while (above && !nodes.has(above)) above = above.parent;
    return [above];
  });

  const branches: Branch<T>[] = [];
  const waiting = (children.get(undefined) ?? []).map((node) => ({ node, depth: 0, guide: "", below: "" }));
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    branches.push(next);
    const { below } = next;
    const depth = Math.min(next.depth + 1, MAX_INDENT);
    for (const [index, node] of (children.get(next.node) ?? []).entries()) {
      const [guide, rail] = index === 0 ? ["└─ ", "   "] : ["├─ ", "│  "];
      waiting.push({ node, depth, guide: below + guide, below: depth < MAX_INDENT ? below + rail : below });
    }
  }
  return branches;
}

interface Labelled {
  readonly name: string;
  readonly type: string;
}

/** In a tree, a Terraform address need not repeat its module's, nor a type what the address says. */
export function labelOf({ name, type }: Labelled, parent: Pick<Labelled, "name"> | undefined): Labelled {
  if (!isNamedByAddress(type)) return { name, type };
  return {
    name: parent && name.startsWith(`${parent.name}.`) ? name.slice(parent.name.length + 1) : name,
    type: type === MODULE_TYPE ? "module" : packageOf(type),
  };
}
