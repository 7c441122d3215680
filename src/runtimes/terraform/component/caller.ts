// The dependencies that a program in another language needs of a module, beyond Terraform's own.

import type { Goal } from "../../../model/goal.ts";
import type { Monitor, Registration } from "../../../model/monitor.ts";
import { reveal } from "../../../model/secrecy.ts";
import type { Urn } from "../../../model/urn.ts";
import { own, type ValueMap } from "../../../model/value.ts";
import { visitValue } from "../../../model/value-walk.ts";
import type { Module } from "../config/blocks.ts";
import type { Reference } from "../eval/reference.ts";
import { referencesOf, referencesOfBody } from "../eval/references.ts";
import { Dependencies } from "../run/dependencies.ts";
import type { InstanceSite } from "../run/resources/site.ts";
import type { ModuleCaller } from "../run/run.ts";
import type { Body } from "../syntax/body.ts";
import { Problems } from "../syntax/problems.ts";
import { inputsOf } from "./names.ts";

/** The outputs by which one object refers to another. */
const IDENTIFIERS = ["id", "arn", "name", "self_link", "selfLink"];

export class ComponentCaller implements ModuleCaller {
  readonly variables = new Map<string, Dependencies>();
  readonly #byIdentifier = new Map<unknown, Set<Urn>>();

  static async of(monitor: Monitor, module: Module, { inputDependencies }: Goal): Promise<ComponentCaller> {
    const caller = new ComponentCaller();
    for (const [property, name] of inputsOf(module)) {
      const sources = await Promise.all(
        (inputDependencies?.get(property) ?? []).map((urn) => monitor.getResource(urn)),
      );
      // The component's own record depends on the components among them.
      const objects = sources.filter(({ id }) => id !== undefined);
      for (const object of objects) caller.registered(object);
      const changing = monitor.run.preview && objects.some(({ change }) => change);
      const urns = objects.map(({ urn }) => urn);
      if (urns.length > 0) caller.variables.set(name, new Dependencies(`var.${name}`, urns, changing));
    }
    return caller;
  }

  registered({ urn, outputs }: Registration): void {
    for (const identifier of IDENTIFIERS.map((key) => reveal(own(outputs, key) ?? null))) {
      if (typeof identifier !== "string" || identifier === "") continue;
      this.#byIdentifier.set(identifier, (this.#byIdentifier.get(identifier) ?? new Set<Urn>()).add(urn));
    }
  }

  /**
   * The engine uses these to find the dependents of a delete-before-replace. A reference names a whole block, so an
   * argument counts as taken from only those instances whose identifier it holds.
   */
  inputDependencies({ block }: InstanceSite, inputs: ValueMap): Goal["inputDependencies"] {
    const { body, forEach } = block.node.resource;
    const inEach = forEach ? referencesOf(forEach, new Problems()) : [];
    const found = new Map<string, Urn[]>();
    for (const [name, references] of referencesByArgument(body)) {
      const held = new Set<Urn>();
      visitValue(own(inputs, name) ?? null, (part) => {
        for (const urn of this.#byIdentifier.get(part) ?? []) held.add(urn);
      });
      const behind = references
        .flatMap((reference) => (reference.kind === "each" ? inEach : [reference]))
        .flatMap(({ address }) => block.inputs.used.get(address)?.dependencies ?? []);
      const taken = [...held].filter((urn) => behind.some((each) => each.resources().has(urn)));
      if (taken.length > 0) found.set(name, taken.sort());
    }
    return found;
  }
}

const searched = new WeakMap<Body, Map<string, Reference[]>>();

function referencesByArgument(body: Body): Map<string, Reference[]> {
  const known = searched.get(body);
  if (known) return known;
  const [found, problems] = [new Map<string, Reference[]>(), new Problems()];
  const add = (name: string, references: Reference[]): void =>
    void found.set(name, [...(found.get(name) ?? []), ...references]);
  body.visit({
    attribute: ({ name, expression }) => add(name, referencesOf(expression, problems)),
    block: ({ type, labels, body }) => add((type === "dynamic" && labels[0]) || type, referencesOfBody(body, problems)),
  });
  searched.set(body, found);
  return found;
}
