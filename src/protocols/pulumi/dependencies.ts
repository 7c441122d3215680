// The resources behind each property, as the protocol lists them.
import type { OutputPosition } from "../../model/goal.ts";
import type { Urn } from "../../model/urn.ts";
import { decodeUrn } from "./decode.ts";
import type { UrnList } from "./gen/common.ts";

export type DependencyMap = ReadonlyMap<string, readonly Urn[]>;

export function encodeDependencies(dependencies: DependencyMap = new Map()): Map<string, UrnList> {
  return new Map([...dependencies].map(([key, urns]) => [key, { urns: [...urns] }]));
}

/** A peer that sends output values may name a dependency only there, so both are joined. */
export function decodeDependencies(
  listed: ReadonlyMap<string, UrnList>,
  outputs: readonly OutputPosition[] = [],
): DependencyMap {
  const joined = new Map([...listed].map(([key, { urns }]) => [key, new Set(urns.map(decodeUrn))]));
  for (const { path, dependencies } of outputs) {
    const urns = joined.get(String(path[0])) ?? new Set();
    joined.set(String(path[0]), urns);
    for (const urn of dependencies) urns.add(urn);
  }
  return new Map([...joined].map(([key, urns]) => [key, [...urns]]));
}
