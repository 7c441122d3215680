import { formatAddress } from "../../../protocols/terraform/address.ts";
import { topologicalOrder } from "../../../util/graph.ts";
import type { Moved } from "../config/blocks.ts";
import { allNodes, type ModuleNode } from "../config/tree.ts";
import type { Problems } from "../syntax/problems.ts";
import { placeOf } from "../syntax/source.ts";

/** Refuses the `moved` blocks of a module that contradict each other. */
export function checkMoves(root: ModuleNode, problems: Problems): void {
  for (const { moved } of new Set([...allNodes(root)].map(({ module }) => module))) {
    const bySource = indexBy("from", moved, problems);
    indexBy("to", moved, problems);
    const next = ({ to }: Moved): Moved[] => [bySource.get(formatAddress(to)) ?? []].flat();
    topologicalOrder(moved, next, (cycle) => {
      const [first] = cycle() as [Moved];
      const addresses = cycle().map(({ from }) => formatAddress(from));
      problems.add(first.range, `the \`moved\` blocks make a cycle: ${addresses.join(" -> ")}`);
    });
  }
}

/** A block may be repeated, but one address cannot move to two, nor two to one. */
function indexBy(side: "from" | "to", blocks: readonly Moved[], problems: Problems): Map<string, Moved> {
  const otherSide = side === "from" ? "to" : "from";
  const index = new Map<string, Moved>();
  for (const block of blocks) {
    const address = formatAddress(block[side]);
    const first = index.get(address) ?? block;
    index.set(address, first);
    const [one, other] = [first, block].map((each) => formatAddress(each[otherSide]));
    if (one === other) continue;
    const problem =
      side === "from" ? `${address} moves to both ${one} and ${other}` : `both ${one} and ${other} move to ${address}`;
    problems.add(block.range, problem, `The other block is at ${placeOf(first.range)}.`);
  }
  return index;
}
