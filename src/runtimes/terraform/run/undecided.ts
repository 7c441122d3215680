import type { Repeatable } from "../config/blocks.ts";
import { positionOf } from "../syntax/source.ts";
import type { Node } from "./graph/node.ts";
import type { ModuleInstance } from "./module-instance.ts";
import { repetitionName } from "./repetition.ts";

/** For a block whose instances are not known yet, or that is left out: keeps those that the state has from being taken for removed. */
export function markUndecided(module: ModuleInstance, node: Node, block: Repeatable): void {
  const { run } = module;
  if (run.readsState) return;
  const address = module.qualify(node.address);
  const isLeftOut = run.leftOut.has(node);
  const reason = isLeftOut ? `${address} is not targeted` : `${repetitionName(block)} of ${address} is unknown`;
  const source = positionOf(node.range);
  run.monitor.markUndecided({
    kind: "resources",
    reason,
    source,
    urns: run.prior.within(address).map(({ urn }) => urn),
  });
  if (run.monitor.run.preview && !isLeftOut)
    run.log({ severity: "warning", message: `${reason}, so its instances are undecided`, source });
}
