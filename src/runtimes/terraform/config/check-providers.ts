// The rules on providers that span modules.
import { BUILTIN_TERRAFORM, terraformPackageName } from "../../../model/terraform.ts";
import { didYouMean } from "../../../util/suggest.ts";
import type { Problems } from "../syntax/problems.ts";
import { placeOf, type Range } from "../syntax/source.ts";
import type { ModuleCall, ProviderReference } from "./blocks.ts";
import { ownBlock, passedAs, providerKey, providerSource, tryBindProvider } from "./providers.ts";
import { allNodes, type ModuleNode, type ProviderRequirement } from "./tree.ts";

export function checkProviders(node: ModuleNode, problems: Problems): void {
  const { module, parent, call } = node;
  for (const { provider } of module.resources.values()) checkReference(node, provider, problems);
  if (!parent || !call) return;
  for (const passed of call.providers) checkPassed(node, parent, passed, problems);
  for (const { name, source, aliases } of module.requiredProviders.values()) {
    for (const alias of aliases.filter((each) => !passedAs(node, source, each) && !ownBlock(module, source, each))) {
      const hint = `Pass one with: providers = { ${name}.${alias} = ${name} }`;
      problems.add(call.range, `the module "${call.name}" needs the provider configuration ${name}.${alias}`, hint);
    }
  }
  checkSingleInstance(node, problems);
}

function checkReference(node: ModuleNode, reference: ProviderReference, problems: Problems): void {
  const { name, alias, key, range } = reference;
  const { module } = node;
  const [source, text] = [providerSource(module, name), providerKey(reference)];
  const isPassed = passedAs(node, source, alias) !== undefined;
  const block = isPassed ? undefined : ownBlock(module, source, alias);
  // A configuration alias that is not passed is the call's fault, and is reported there.
  const isSlot = node.call && module.requiredProviders.get(name)?.aliases.includes(alias ?? "");
  if (!isPassed && !isSlot && !tryBindProvider(node, reference)) {
    const advice = node.call
      ? `Only default providers are inherited. Pass it to the module "${node.call.name}" in "providers".`
      : `Declare it with: provider "${name}" { alias = "${alias}" }`;
    problems.add(
      range,
      `there is no provider configuration ${text}`,
      didYouMean(text, module.providers.keys()) ?? advice,
    );
  } else if (block?.forEach && !key) {
    problems.add(range, `the provider ${text} has "for_each", so it needs an instance key`, `Write ${text}[KEY].`);
  } else if (key && !block?.forEach) {
    problems.add(range, `the provider ${text} has no "for_each", so it takes no instance key`);
  }
}

function checkPassed(
  { module }: ModuleNode,
  caller: ModuleNode,
  { child, parent }: ModuleCall["providers"][number],
  problems: Problems,
): void {
  const [wanted, given] = [providerSource(module, child.name), providerSource(caller.module, parent.name)];
  const own = ownBlock(module, wanted, child.alias);
  checkReference(caller, parent, problems);
  if (wanted !== given) {
    problems.add(
      parent.range,
      `the module's ${child.name} is ${terraformPackageName(wanted)}, but it is given ${terraformPackageName(given)}`,
      "Give the provider the same source in the required_providers of both modules.",
    );
  } else if (own && !own.isEmpty) {
    const hint = `Remove this entry, or the provider block at ${placeOf(own.range)}.`;
    problems.add(child.range, `the module configures ${providerKey(child)} itself, so it cannot be passed`, hint);
  }
}

function checkSingleInstance(node: ModuleNode, problems: Problems): void {
  const configured = [...node.module.providers.values()].find(({ isEmpty }) => !isEmpty);
  for (let above: ModuleNode | undefined = node; configured && above?.call; above = above.parent) {
    const { name, count, forEach, enabled, dependsOn } = above.call;
    const argument = count ?? forEach ?? enabled ?? dependsOn[0];
    if (!argument) continue;
    problems.add(
      argument.range,
      `the module "${name}" has a provider configuration of its own, so it cannot have count, for_each, enabled or depends_on`,
      `Move the provider block at ${placeOf(configured.range)} to the root module.`,
    );
  }
}

/** What all modules require, or imply by using it. */
export function providerRequirements(root: ModuleNode): Map<string, ProviderRequirement> {
  const found = new Map<string, { readonly range: Range; readonly constraints: Set<string> }>();
  for (const module of new Set([...allNodes(root)].map((node) => node.module))) {
    // The project pins the providers of its packages.
    if (module.component) continue;
    const uses: { name: string; range: Range; version?: string }[] = [
      ...module.requiredProviders.values(),
      ...module.providers.values(),
      ...[...module.resources.values()].map(({ provider }) => provider),
    ];
    for (const { name, range, version = "" } of uses) {
      const source = providerSource(module, name);
      const entry = found.get(source) ?? { range, constraints: new Set() };
      for (const part of version.split(",")) if (part.trim() !== "") entry.constraints.add(part.trim());
      if (source !== BUILTIN_TERRAFORM) found.set(source, entry);
    }
  }
  return new Map(
    [...found].map(([source, { range, constraints }]) => [
      source,
      { source, range, version: [...constraints].join(", ") || undefined },
    ]),
  );
}
