// Resources that a run cannot decide about. Those in the state must not be taken for removed.

import type { Urn } from "../../../model/urn.ts";
import type { Repeatable } from "../config/blocks.ts";
import { positionOf } from "../syntax/source.ts";
import type { Node } from "./graph/node.ts";
import type { ModuleInstance } from "./module-instance.ts";
import { repetitionName } from "./repetition.ts";

/** For a block or a module call whose instances are not known yet, or that is left out. */
export function markUndecided(module: ModuleInstance, node: Node, block: Repeatable): void {
  const { run } = module;
  if (run.readsState) return;
  const address = module.qualify(node.address);
  const urns = run.prior.within(address).map(({ urn }) => urn);
  if (run.leftOut.has(node)) {
    const reason = `${address} is not targeted`;
    run.monitor.markUndecided({ kind: "resources", reason, source: positionOf(node.range), urns });
    return;
  }
  run.options.checks?.markUndecided(node);
  const reason = `${repetitionName(block)} of ${address} is unknown`;
  report(module, node, { reason, selector: address, urns }, "its instances are");
}

export type UnknownPart = "the provider of" | "an import to";

/** For one instance, at `address`. The message names its block, so that many instances give one warning. */
export function markInstanceUndecided(module: ModuleInstance, node: Node, address: string, unknown: UnknownPart): void {
  const prior = module.run.prior.at(address);
  const reason = `${unknown} ${module.qualify(node.address)} is unknown`;
  report(module, node, { reason, selector: address, urns: prior ? [prior.urn] : [] }, "the instances concerned are");
}

function report(
  { run }: ModuleInstance,
  node: Node,
  scope: { reason: string; selector: string; urns: readonly Urn[] },
  subject: string,
): void {
  const source = positionOf(node.range);
  run.monitor.markUndecided({ kind: "resources", source, ...scope });
  if (run.monitor.run.preview)
    run.log({ severity: "warning", message: `${scope.reason}, so ${subject} undecided`, source });
}
