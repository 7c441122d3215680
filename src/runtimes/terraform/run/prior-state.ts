import type { Monitor, PriorResource } from "../../../model/monitor.ts";
import { MODULE_TYPE, parseTerraformToken } from "../../../model/terraform.ts";
import { parseUrn, type Urn } from "../../../model/urn.ts";
import {
  blockAddress,
  formatModuleAddress,
  formatResourceAddress,
  type ModuleAddress,
  type ResourceAddress,
  tryParseAddress,
} from "../../../protocols/terraform/address.ts";
import { COMPONENT_BLOCK } from "../config/component-module.ts";
import { GROUP_TYPE } from "../identity.ts";
import type { Destination, Moves } from "./moves.ts";

/** A managed resource of the state. `address` is where it belongs after its moves. */
export interface PriorInstance {
  readonly urn: Urn;
  readonly storedAt: ResourceAddress;
  readonly address: ResourceAddress;
}

type Move = Destination & { readonly resource: PriorResource; readonly from: ResourceAddress };

/** The resources of the state, under the addresses that they have once every move is followed. */
export class PriorState {
  /** The providers that serve some resource of the state. */
  readonly providersInUse: ReadonlySet<Urn | undefined>;
  readonly #byAddress = new Map<string, PriorInstance>();
  readonly #byUrn = new Map<Urn, PriorInstance>();
  /** By each block and module call that holds it, such as `module.a[0].module.b`. */
  readonly #byHolder = new Map<string, PriorInstance[]>();
  #movedModules: Map<string, ModuleAddress> | undefined;

  constructor(monitor: Monitor, moves: Moves) {
    const resources = monitor.priorResources?.() ?? [];
    this.providersInUse = new Set(resources.map(({ provider }) => provider));
    const all = resources.flatMap((resource): Move[] => {
      const from = resource.deposed ? undefined : addressOf(resource);
      return from ? [{ resource, from, ...moves.destination(from) }] : [];
    });
    // If two resources would end up at one address, the one that needs fewer moves gets it.
    for (const { resource, from, address } of all.sort((a, b) => a.moves - b.moves)) {
      const wanted = formatResourceAddress(address);
      const taken = this.#byAddress.has(wanted);
      this.#add({ urn: resource.urn, storedAt: from, address: taken ? from : address });
      if (!taken || monitor.run.providersOnly) continue;
      const message = `it cannot move to ${wanted}, because the state has an object there already`;
      monitor.log({ severity: "warning", urn: resource.urn, message });
    }
  }

  at(address: string): PriorInstance | undefined {
    return this.#byAddress.get(address);
  }

  of(urn: Urn): PriorInstance | undefined {
    return this.#byUrn.get(urn);
  }

  /** `holder` is the address of a block or a module call, without a key of its own. */
  within(holder: string): readonly PriorInstance[] {
    return this.#byHolder.get(holder) ?? [];
  }

  /** Where a module instance was, if everything that was in it has moved to it, and nothing else has. */
  movedModule(address: string): ModuleAddress | undefined {
    this.#movedModules ??= findMovedModules([...this.#byUrn.values()]);
    return this.#movedModules.get(address);
  }

  #add(instance: PriorInstance): void {
    const { address } = instance;
    this.#byAddress.set(formatResourceAddress(address), instance);
    this.#byUrn.set(instance.urn, instance);
    const calls = address.module.map(({ name }, depth) => qualify(address.module.slice(0, depth), `module.${name}`));
    for (const holder of [...calls, qualify(address.module, blockAddress(address))]) {
      const held = this.#byHolder.get(holder) ?? [];
      held.push(instance);
      this.#byHolder.set(holder, held);
    }
  }
}

const qualify = (module: ModuleAddress, local: string): string =>
  module.length === 0 ? local : `${formatModuleAddress(module)}.${local}`;

/** `undefined` for whatever is not a managed resource of the Terraform language. */
export function addressOf({ type, name, urn, provider }: PriorResource): ResourceAddress | undefined {
  if (provider === undefined && type !== MODULE_TYPE && !parseTerraformToken(type)) return componentAddress(urn);
  const address = parseTerraformToken(type)?.mode === "managed" ? tryParseAddress(name) : undefined;
  return address?.kind === "resource" ? address : undefined;
}

/** A component that a module block calls has the module's address for its name. */
function componentAddress(urn: Urn): ResourceAddress | undefined {
  const { type, qualifiedType, name } = parseUrn(urn);
  const address = qualifiedType.replaceAll(`${MODULE_TYPE}$`, "") === type ? tryParseAddress(name) : undefined;
  const isCall = address?.kind === "module" && type !== GROUP_TYPE;
  return isCall ? { module: address.module, ...COMPONENT_BLOCK } : undefined;
}

function findMovedModules(instances: readonly PriorInstance[]): Map<string, ModuleAddress> {
  const moved = new Map<string, ModuleAddress>();
  if (instances.every(({ storedAt, address }) => storedAt.module === address.module)) return moved;
  const counterparts = new Map<string, string>();
  const mixed = new Set<string>();
  const pair = (one: string, other: string): void => {
    if ((counterparts.get(one) ?? other) !== other) mixed.add(one);
    counterparts.set(one, other);
  };
  for (const { storedAt, address } of instances) {
    const movedAlong =
      storedAt.module.length === address.module.length && blockAddress(storedAt) === blockAddress(address);
    for (let depth = 1; depth <= Math.max(storedAt.module.length, address.module.length); depth++) {
      const earlier = storedAt.module.slice(0, depth);
      const [was, is] = [formatModuleAddress(earlier), formatModuleAddress(address.module.slice(0, depth))];
      pair(`from ${was}`, movedAlong ? is : "");
      pair(`to ${is}`, movedAlong ? was : "");
      if (movedAlong && was !== is) moved.set(is, earlier);
    }
  }
  return new Map(
    [...moved].filter(([is, was]) => !mixed.has(`to ${is}`) && !mixed.has(`from ${formatModuleAddress(was)}`)),
  );
}
