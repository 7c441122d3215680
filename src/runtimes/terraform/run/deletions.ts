// What the configuration says about deleting a resource of the state: `prevent_destroy`, `removed` and provisioners.

import type { DeclaringBlock, DeletionRule, DeletionTerms, PriorResource } from "../../../model/monitor.ts";
import type { HookSubject, StepHook } from "../../../model/step-hook.ts";
import { terraformToken } from "../../../model/terraform.ts";
import { packageOf, type Urn } from "../../../model/urn.ts";
import {
  type Address,
  blockAddress,
  formatAddress,
  type ResourceAddress,
} from "../../../protocols/terraform/address.ts";
import { fromOutputs } from "../boundary/index.ts";
import type { Provisioner, Removed } from "../config/blocks.ts";
import type { ModuleNode } from "../config/tree.ts";
import { resourceIdentity } from "../identity.ts";
import { positionOf } from "../syntax/source.ts";
import { graphAt, type ModuleGraph, type Node, needsOf } from "./graph/node.ts";
import { modulesAlong } from "./moves.ts";
import { addressOf, type PriorInstance } from "./prior-state.ts";
import { runAll } from "./resources/provisioners.ts";
import type { TerraformRun } from "./run.ts";
import { eachValues, type Place } from "./scope.ts";

export function deletionRule(run: TerraformRun, root: ModuleGraph): DeletionRule {
  const blocks = new Map<Node, DeclaringBlock>();
  const blockOf = (node: Node): DeclaringBlock => {
    const block = blocks.get(node) ?? { needs: () => needsOf(node).map(blockOf) };
    blocks.set(node, block);
    return block;
  };
  return (resource) => {
    const prior = run.prior.of(resource.urn);
    const address = prior?.address ?? addressOf(resource);
    const node = address && graphAt(root, address.module)?.named.get(blockAddress(address));
    const movedTo = prior && urnAfterMoves(run, resource, prior, node);
    return address && { ...termsFor(run, resource, address), block: node && blockOf(node), movedTo };
  };
}

function urnAfterMoves(
  run: TerraformRun,
  { type }: PriorResource,
  { address, storedAt }: PriorInstance,
  node: Node | undefined,
): Urn | undefined {
  if (address === storedAt) return undefined;
  const changesType = address.type !== storedAt.type && node?.kind === "resource";
  const packageName = changesType ? node.provider.node.packageName : packageOf(type);
  return resourceIdentity(run.monitor.run, address, terraformToken(packageName, "managed", address.type)).urn;
}

function termsFor(run: TerraformRun, resource: PriorResource, address: ResourceAddress): DeletionTerms | undefined {
  const modules = modulesAlong(run.options.configuration.root, address.module);
  const home = modules[address.module.length];
  const block = home?.module.resources.get(blockAddress(address));
  if (home && block) {
    // The delete of a deposed object was approved when the resource was replaced.
    if (!block.preventDestroy || resource.deposed) return { hooks: hooksOf(run, resource, address, home, block) };
    const message = "it would be destroyed, but its block has `prevent_destroy`";
    const hint = "Nothing was deleted. To allow it, remove `prevent_destroy`, or the whole block.";
    return { refusal: { severity: "error", message, hint, source: positionOf(block.range) } };
  }
  const [node, removed] = findRemoved(modules, address) ?? [];
  if (!node || !removed) return undefined;
  if (removed.destroy) return { hooks: hooksOf(run, resource, address, node, removed) };
  return { forgetBecause: `a \`removed\` block forgets ${formatAddress(removed.from)}` };
}

/** The block that names the resource itself, or else the innermost module around it. */
function findRemoved(modules: readonly ModuleNode[], address: ResourceAddress): [ModuleNode, Removed] | undefined {
  const covers = (from: Address, depth: number): boolean =>
    from.module.every(({ name }, index) => address.module[depth + index]?.name === name) &&
    (from.kind === "module" ||
      (depth + from.module.length === address.module.length && blockAddress(from) === blockAddress(address)));
  const found = modules.flatMap((node, depth) =>
    node.module.removed
      .filter(({ from }) => covers(from, depth))
      .map((block) => ({
        node,
        block,
        reach: depth + block.from.module.length + (block.from.kind === "resource" ? 1 : 0),
      })),
  );
  const [best] = found.sort((a, b) => b.reach - a.reach);
  return best && [best.node, best.block];
}

/** As in Terraform, destroy provisioners do not run for a deposed or a tainted object. */
function hooksOf(
  run: TerraformRun,
  { type, deposed, tainted }: PriorResource,
  address: ResourceAddress,
  module: ModuleNode,
  block: { readonly provisioners: readonly Provisioner[] },
): StepHook[] | undefined {
  const provisioners = block.provisioners.filter(({ when }) => when === "destroy");
  if (provisioners.length === 0 || deposed || tainted) return undefined;
  const placeOf = async ({ old }: HookSubject): Promise<Place> => {
    const schema = await run.boundary.schema(packageOf(type), "managed", address.type);
    const self = fromOutputs(schema, { outputs: old?.outputs ?? {}, complete: true });
    return { module, values: new Map(), each: eachValues({ key: address.key }), self };
  };
  return [{ when: "before", operation: "delete", run: runAll(run, provisioners, placeOf) }];
}
