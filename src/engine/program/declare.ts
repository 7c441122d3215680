import { PlinthError, type SourcePosition } from "../../model/diagnostic.ts";
import type { Goal, PackageChoice } from "../../model/goal.ts";
import { describeUrn, makeUrn, providerType, type Urn } from "../../model/urn.ts";
import { resolveAliases } from "../resolve/aliases.ts";
import { checkGoal } from "../resolve/check-goal.ts";
import { type Declaration, lineage, unsettled } from "../resolve/declaration.ts";
import {
  checkDefaultAllowed,
  defaultProviderGoal,
  defaultProviderName,
  ENGINE_PACKAGE,
} from "../resolve/default-providers.ts";
import { type Inherited, inherit, NOTHING_INHERITED } from "../resolve/inheritance.ts";
import type { Transformed } from "../resolve/transforms.ts";
import type { Deployment } from "./deployment.ts";
import { settle } from "./resource-step.ts";

export function urnFor({ run }: Deployment, goal: Pick<Goal, "type" | "name">, parent: Urn | undefined): Urn {
  return makeUrn({ stack: run.info.stack, project: run.info.project, type: goal.type, name: goal.name, parent });
}

/** Resolves a goal's inheritance and aliases, enters it, and starts its step. */
export function declare(
  deployment: Deployment,
  { goal, applied }: Transformed,
  parent: Declaration | undefined,
): Declaration {
  const { registry, claims } = deployment;
  const urn = urnFor(deployment, goal, parent?.urn);
  checkUnique(deployment, urn);
  checkGoal(goal);
  const inherited = inherit(parent?.inherited ?? NOTHING_INHERITED, urn, goal);
  const aliases = resolveAliases(urn, goal, parent, (other) => registry.tryFind(other));
  const claim = claims.claim(urn, aliases, parent);
  const facts = { urn, goal, parent, inherited, transforms: applied, prior: claim.prior, aliases: claim.aliases };
  return registry.add(facts, (declaration) => settle(deployment, declaration, { noteProviderUse, providerFor }));
}

/** Enters a goal that was refused, so that what refers to it is skipped rather than refused in turn. */
export function declareFailed(deployment: Deployment, goal: Goal, parent: Declaration | undefined): void {
  const urn = urnFor(deployment, goal, parent?.urn);
  if (deployment.registry.tryFind(urn)) return;
  const facts = {
    urn,
    goal,
    parent,
    inherited: parent?.inherited ?? NOTHING_INHERITED,
    transforms: [],
    aliases: [],
    prior: undefined,
  };
  deployment.registry.add(facts, async () => unsettled("failed", goal));
}

export function checkUnique({ registry, constructing }: Deployment, urn: Urn): void {
  const first = registry.tryFind(urn) ?? constructing.get(urn);
  if (!first) return;
  const where = (source: SourcePosition | undefined): string | undefined =>
    source && `The first is at ${source.file}${source.line ? `:${source.line}` : ""}.`;
  throw new PlinthError(`duplicate resource: ${describeUrn(urn)} is declared twice`, {
    detail: where(first.goal.source),
    hint: "Give each its own name. In a component, start children's names with the component's name.",
  });
}

export function defaultProviderUrn(deployment: Deployment, packageName: string, choice: PackageChoice): Urn {
  return urnFor(deployment, { type: providerType(packageName), name: defaultProviderName(choice) }, undefined);
}

/** The provider that serves a package: the map's entry, else the default one, which is declared on first need. */
export function providerFor(
  deployment: Deployment,
  providers: Inherited["providers"],
  packageName: string,
  choice: PackageChoice,
): Declaration {
  const { registry, run } = deployment;
  const chosen = providers.get(packageName);
  if (chosen) return registry.find(chosen.provider);
  checkDefaultAllowed(run.info.config, packageName);
  const existing = registry.tryFind(defaultProviderUrn(deployment, packageName, choice));
  // If the program has a provider of that very name, declaring this one reports the clash.
  if (existing && !existing.parent) return existing;
  return declare(
    deployment,
    { goal: defaultProviderGoal(run.info.config, packageName, choice), applied: [] },
    undefined,
  );
}

/** Notes which entry of a provider map served `what`, or that none did, for the warning about unused entries. */
export function noteProviderUse(
  deployment: Deployment,
  providers: Inherited["providers"],
  packageName: string,
  user: { what: string; under: Declaration | undefined },
): void {
  const chosen = providers.get(packageName);
  if (chosen) deployment.usedChoices.add(chosen);
  if (chosen || packageName === ENGINE_PACKAGE) return;
  for (const { urn } of lineage(user.under)) {
    if (deployment.fellToDefault.has(urn)) break;
    deployment.fellToDefault.set(urn, user.what);
  }
}
