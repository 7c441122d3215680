import type { Explanation, Origin, ProviderExplanation } from "../../model/explanation.ts";
import { packageOf } from "../../model/urn.ts";
import { resolveAliases } from "../resolve/aliases.ts";
import { type Declaration, kindOf, lineage } from "../resolve/declaration.ts";
import type { Registry } from "../resolve/registry.ts";

const originOf = ({ urn, goal }: Declaration): Origin => ({ urn, source: goal.source });

export function explain(registry: Registry, declaration: Declaration): Explanation {
  const { urn, goal, parent, inherited, transforms } = declaration;
  const kind = kindOf(goal);
  const served = kind === "custom" || kind === "external" || goal.kind === "remote";
  return {
    ...originOf(declaration),
    provider: served ? explainProvider(registry, declaration) : undefined,
    protect: inherited.protect,
    aliases: resolveAliases(urn, goal, parent, (other) => registry.tryFind(other)),
    transforms,
  };
}

function explainProvider(registry: Registry, declaration: Declaration): ProviderExplanation {
  const { goal, inherited } = declaration;
  const choice = inherited.providers.get(packageOf(goal.type));
  const chain = [...lineage(declaration)].map(originOf);
  if (!choice)
    return { urn: registry.defaultProviderUrn(packageOf(goal.type), goal.options), chosenBy: "default", chain };
  return {
    urn: choice.provider,
    source: registry.tryFind(choice.provider)?.goal.source,
    chosenBy: choice.chosenBy,
    chain: chain.slice(0, chain.findIndex(({ urn }) => urn === choice.origin.urn) + 1),
  };
}
