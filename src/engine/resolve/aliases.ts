import type { Origin } from "../../model/explanation.ts";
import type { Alias, Goal } from "../../model/goal.ts";
import { makeUrn, parseUrn, type Urn } from "../../model/urn.ts";

export interface ResolvedAlias {
  readonly urn: Urn;
  /** The resource itself, or the ancestor whose alias this follows from. */
  readonly from: Origin;
}

interface Aliased {
  readonly urn: Urn;
  /** Those of its aliases that may be its earlier URNs. */
  readonly aliases: readonly ResolvedAlias[];
}

/** Every URN that a resource may have had: its own aliases first, then what follows from its parent's. */
export function resolveAliases(
  urn: Urn,
  goal: Goal,
  parent: Aliased | undefined,
  find: (urn: Urn) => Aliased | undefined,
): ResolvedAlias[] {
  const own = goal.options.aliases ?? [];
  if (own.length === 0 && !parent?.aliases.length) return [];
  const found = new Map<Urn, ResolvedAlias>();
  const add = (alias: Urn, from: Origin): void => {
    if (alias !== urn && !found.has(alias)) found.set(alias, { urn: alias, from });
  };

  for (const alias of own) {
    for (const earlier of spell(alias, urn, parent?.urn, find)) add(earlier, { urn, source: goal.source });
  }
  if (parent) {
    const identities = [urn, ...found.keys()];
    for (const { urn: parentAlias, from } of parent.aliases) {
      for (const identity of identities) add(underAlias(identity, parent.urn, parentAlias), from);
    }
  }
  return [...found.values()];
}

function spell(alias: Alias, urn: Urn, currentParent: Urn | undefined, find: (urn: Urn) => Aliased | undefined): Urn[] {
  if (typeof alias === "string") {
    parseUrn(alias);
    return [alias];
  }
  const now = parseUrn(urn);
  const parts = {
    stack: alias.stack || now.stack,
    project: alias.project || now.project,
    type: alias.type || now.type,
    name: alias.name || now.name,
  };
  if (!alias.parent) return [makeUrn({ ...parts, parent: alias.parent === null ? undefined : currentParent })];
  // The parent that an alias names may have been renamed too.
  const parents = [alias.parent, ...(find(alias.parent)?.aliases ?? []).map(({ urn }) => urn)];
  return parents.map((parent) => makeUrn({ ...parts, parent }));
}

/** Components name their children after themselves, so a name that starts with the parent's changes with it. */
export function underAlias(child: Urn, parent: Urn, parentAlias: Urn): Urn {
  const { type, name } = parseUrn(child);
  const parentName = parseUrn(parent).name;
  const { stack, project, name: earlierName } = parseUrn(parentAlias);
  const swapped = name.startsWith(parentName) ? earlierName + name.slice(parentName.length) : name;
  return makeUrn({ stack, project, type, name: swapped, parent: parentAlias });
}
