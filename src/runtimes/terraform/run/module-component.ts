import { Abandoned } from "../../../model/diagnostic.ts";
import type { Urn } from "../../../model/urn.ts";
import { isUnknown } from "../../../model/value.ts";
import { formatModuleAddress, type ModuleAddress } from "../../../protocols/terraform/address.ts";
import { moduleIdentity, moduleUrn } from "../identity.ts";
import { positionOf } from "../syntax/source.ts";
import type { ModuleInstance } from "./module-instance.ts";
import { identityOf, passedKey } from "./provider-identity.ts";

/** Registers the module instance's component on first need, so that a module which manages nothing leaves no record. */
export function componentOf(module: ModuleInstance): Promise<Urn> {
  return module.once("component", async () => {
    const { run, caller, graph, address } = module;
    if (!caller || !graph.call) return run.monitor.run.stackUrn;
    const { urn, type, name } = moduleIdentity(run.monitor.run, address);
    const providers = graph.call.passed
      .filter(({ asDefault }) => asDefault)
      .flatMap((bound) => {
        const key = passedKey(module, bound);
        return isUnknown(key) ? [] : identityOf(module.enclosing(bound.node.graph), bound.node, key).urn;
      });
    const { outcome } = await run.monitor.register({
      ...{ kind: "component", type, name, inputs: {}, source: positionOf(graph.call.range) },
      parent: await componentOf(caller.module),
      options: { providers, aliases: earlierUrns(module) },
    });
    if (outcome !== "ok") throw new Abandoned();
    return urn;
  });
}

/** Children inherit a component's alias, so it gets one only if it has moved with everything in it. */
function earlierUrns({ run, address }: ModuleInstance): Urn[] {
  const before: ModuleAddress | undefined = run.prior.movedModule(formatModuleAddress(address));
  return before ? [moduleUrn(run.monitor.run, before)] : [];
}
