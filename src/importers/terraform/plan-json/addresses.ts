import type { StepView } from "../../../model/events.ts";
import { MODULE_TYPE, parseTerraformToken } from "../../../model/terraform.ts";
import { parseUrn, STACK_TYPE, type Urn } from "../../../model/urn.ts";
import {
  formatModuleAddress,
  type ModuleAddress,
  type ResourceAddress,
  tryParseAddress,
} from "../../../protocols/terraform/address.ts";

/** The address in the name of a resource of the Terraform language. */
export function ownAddress(urn: Urn): ResourceAddress | undefined {
  const { type, name, qualifiedType } = parseUrn(urn);
  const isOwn = parseTerraformToken(type) && qualifiedType.replaceAll(`${MODULE_TYPE}$`, "") === type;
  const address = isOwn ? tryParseAddress(name) : undefined;
  return address?.kind === "resource" ? address : undefined;
}

/** Gives the resources of other languages addresses too. A component is a module, and names become identifiers. */
export class Addresses {
  readonly #parents: ReadonlyMap<Urn, Urn | undefined>;
  readonly #names = new Map<string, string>();
  readonly #taken = new Set<string>();

  constructor(steps: readonly StepView[]) {
    this.#parents = new Map(steps.map(({ urn, parent }) => [urn, parent]));
  }

  of(urn: Urn, type: string): ResourceAddress {
    const own = ownAddress(urn);
    if (own) return own;
    const inComponent = this.#inComponent(urn);
    if (inComponent) return inComponent;
    const module = this.#moduleOf(this.#parents.get(urn));
    return { module, mode: "managed", type, name: this.#nameOf(urn, module, type) };
  }

  /** A child of a Terraform module that is a component has its address after the component's name. */
  #inComponent(urn: Urn): ResourceAddress | undefined {
    let component = this.#parents.get(urn);
    while (component && parseUrn(component).type === MODULE_TYPE) component = this.#parents.get(component);
    const { type, name } = parseUrn(urn);
    if (!component || !parseTerraformToken(type)) return undefined;
    const address = tryParseAddress(name.slice(parseUrn(component).name.length + 1));
    if (address?.kind !== "resource") return undefined;
    return { ...address, module: [...this.#moduleOf(component), ...address.module] };
  }

  #moduleOf(urn: Urn | undefined): ModuleAddress {
    if (urn === undefined || parseUrn(urn).type === STACK_TYPE) return [];
    // A component that a .tf file calls is named by its address already.
    const called = tryParseAddress(parseUrn(urn).name);
    if (called?.kind === "module") return called.module;
    const above = this.#moduleOf(this.#parents.get(urn));
    return [...above, { name: this.#nameOf(urn, above, "module") }];
  }

  #nameOf(urn: Urn, module: ModuleAddress, kind: string): string {
    const known = this.#names.get(`${urn} ${kind}`);
    if (known) return known;
    const base = parseUrn(urn)
      .name.replace(/[^\w-]/g, "_")
      .replace(/^(?=[\d-])/, "_");
    const scope = `${formatModuleAddress(module)} ${kind} `;
    let name = base;
    for (let count = 2; this.#taken.has(scope + name); count++) name = `${base}_${count}`;
    this.#taken.add(scope + name);
    this.#names.set(`${urn} ${kind}`, name);
    return name;
  }
}
