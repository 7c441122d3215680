// The records of a module instance, under the addresses that they have inside the module.
import type { Alias } from "../../../model/goal.ts";
import type { Monitor, PriorResource } from "../../../model/monitor.ts";
import { MODULE_TYPE } from "../../../model/terraform.ts";
import { parseUrn, type Urn } from "../../../model/urn.ts";

/** As an alias, this takes over the root module of a stack that was a Terraform project. */
const isRootModule = (alias: Alias): boolean =>
  typeof alias !== "string" && alias.type === MODULE_TYPE && alias.name === "root";

/** Only `name` differs from what is stored. The component has to be registered first. */
export function priorResourcesOf(monitor: Monitor, component: Urn, aliases: readonly Alias[]): PriorResource[] {
  const [self, ...below] = monitor.priorFamily?.(component) ?? [];
  // A run that was targeted or interrupted may have renamed the component and not yet its children.
  const earlier = aliases.map((alias) => (typeof alias === "string" ? parseUrn(alias).name : alias.name));
  const prefixes = [self?.name, parseUrn(component).name, ...earlier]
    .flatMap((name) => (name ? [`${name}.`] : []))
    .sort((a, b) => b.length - a.length);
  const own = below.flatMap((resource) => {
    const prefix = prefixes.find((each) => resource.name.startsWith(each));
    return prefix === undefined ? [] : [{ ...resource, name: resource.name.slice(prefix.length) }];
  });
  return aliases.some(isRootModule) ? [...own, ...rootModuleResources(monitor)] : own;
}

function rootModuleResources(monitor: Monitor): PriorResource[] {
  const [, ...all] = monitor.priorFamily?.(monitor.run.stackUrn) ?? [];
  const isOnlyInModules = ({ urn }: PriorResource): boolean =>
    parseUrn(urn)
      .qualifiedType.split("$")
      .slice(0, -1)
      .every((type) => type === MODULE_TYPE);
  return all.filter(isOnlyInModules);
}
