// Which of a group's objects wait for which.
import { topologicalOrder } from "../../../util/graph.ts";
import { addressOf, CRD, describeObject, groupOf, kindDefinedBy, kindOf, textAt } from "../object.ts";
import { isBuiltIn } from "../scope.ts";
import { podSpecsOf } from "../transform/references.ts";
import { DEPENDS_ON, formatDependency, parseDependencies } from "./depends-on.ts";
import { collecting, type Manifest } from "./manifest.ts";
import { describeOrigin, problemAt } from "./parse.ts";

interface Ordered {
  readonly manifest: Manifest;
  readonly needs: readonly Manifest[];
}

const describe = ({ object }: Manifest): string => describeObject(addressOf(object));

/** Each comes after what it needs. Duplicates, cycles and references to nothing are refused. */
export function inOrder(manifests: readonly Manifest[]): Ordered[] {
  const byKey = new Map<string, Manifest>();
  collecting(manifests, (manifest) => {
    const address = addressOf(manifest.object);
    const key = formatDependency({ ...address, group: groupOf(address.apiVersion) });
    const first = byKey.get(key);
    if (first)
      throw problemAt(
        manifest.origin,
        `${describe(manifest)} is declared twice`,
        `It is also at ${describeOrigin(first.origin)}.`,
      );
    byKey.set(key, manifest);
    return [];
  });
  const crds = manifests.filter(({ object }) => kindOf(object) === CRD);
  const definitions = new Map(crds.map((crd) => [kindDefinedBy(crd.object), crd]));
  const ranked = [...manifests].sort((a, b) => rankOf(a) - rankOf(b));
  return sorted(
    collecting(ranked, (manifest) => {
      const namespace = byKey.get(`/Namespace/${textAt(manifest.object, "metadata.namespace") ?? ""}`);
      const implied = [namespace ?? [], definitions.get(kindOf(manifest.object)) ?? []].flat();
      return [{ manifest, needs: [...new Set([...implied, ...statedNeeds(manifest, byKey)])] }];
    }),
  );
}

/**
 * Not an edge, only who asks first: workloads that wait for their Pods must not fill every parallel slot ahead of the
 * ConfigMaps that those Pods mount, and a webhook should not stand in the way of its own backend.
 */
function rankOf({ object }: Manifest): number {
  if (kindOf(object).endsWith(".admissionregistration.k8s.io")) return 2;
  return podSpecsOf(object).length > 0 || !isBuiltIn(addressOf(object)) ? 1 : 0;
}

function statedNeeds(manifest: Manifest, byKey: ReadonlyMap<string, Manifest>): Manifest[] {
  const namespace = textAt(manifest.object, "metadata.namespace");
  return parseDependencies(manifest).map((dependency) => {
    const key = formatDependency(dependency);
    const found =
      byKey.get(key) ?? byKey.get(formatDependency({ ...dependency, namespace: dependency.namespace ?? namespace }));
    if (found) return found;
    throw problemAt(
      manifest.origin,
      `${DEPENDS_ON} names ${key}, which is not in this group`,
      "To wait for another group, use the option `dependsOn`.",
    );
  });
}

function sorted(entries: readonly Ordered[]): Ordered[] {
  const byManifest = new Map(entries.map((entry) => [entry.manifest, entry]));
  return topologicalOrder(
    entries,
    ({ needs }) => needs.flatMap((need) => byManifest.get(need) ?? []),
    (listCycle) => {
      const cycle = listCycle();
      const names = cycle.map(({ manifest }) => describe(manifest)).join(" -> ");
      throw problemAt((cycle[0] as Ordered).manifest.origin, `these objects wait for each other: ${names}`);
    },
  );
}
