// `namespace` and `namePrefix`: new identities for a group's objects, with the references between them kept.
import { DEPENDS_ON, formatDependency, parseDependencies } from "../manifests/depends-on.ts";
import type { Manifest } from "../manifests/manifest.ts";
import { type Address, addressOf, CRD, groupOf, kindOf, mapAt, textAt } from "../object.ts";
import { referencesOf } from "./references.ts";

/** The server dictates the names of the last two, and a namespace's name is the business of `namespace`. */
const UNPREFIXED = new Set(["Namespace", CRD, "APIService.apiregistration.k8s.io"]);

interface Relocation {
  readonly namespace?: string | undefined;
  readonly namePrefix?: string | undefined;
  /** Where objects that named no namespace have been put. */
  readonly defaultNamespace: string;
}

const keyOf = (kind: string, namespace: string | undefined, name: unknown): string =>
  `${kind}/${namespace ?? ""}/${name}`;

/** Each namespaced object already has its namespace. */
export function relocate(
  manifests: readonly Manifest[],
  { namespace, namePrefix = "", defaultNamespace }: Relocation,
): void {
  if (!namespace && !namePrefix) return;
  const soleNamespace = manifests.filter(({ object }) => kindOf(object) === "Namespace").length === 1;
  const moves = manifests.map(({ object }) => {
    const [from, kind] = [addressOf(object), kindOf(object)];
    let name = UNPREFIXED.has(kind) ? from.name : namePrefix + from.name;
    if (kind === "Namespace" && soleNamespace && namespace) name = namespace;
    return { from, to: { ...from, name, namespace: from.namespace && (namespace || from.namespace) } };
  });
  const destinations = new Map(moves.map(({ from, to }) => [keyOf(from.kind, from.namespace, from.name), to]));
  const find = (kind: string, name: unknown, ...namespaces: (string | undefined)[]): Address | undefined =>
    [...namespaces, undefined].map((where) => destinations.get(keyOf(kind, where, name))).find(Boolean);

  for (const manifest of manifests) {
    const { object } = manifest;
    const home = textAt(object, "metadata.namespace") ?? defaultNamespace;
    for (const { holder, key, kind, qualified } of referencesOf(object)) {
      const stated = qualified ? textAt(holder, "namespace") : undefined;
      // Manifests without namespaces say "default" where the field is required.
      const to = find(kind, holder[key], stated ?? home, ...(stated === "default" ? [defaultNamespace] : []));
      if (!to || typeof holder[key] !== "string") continue;
      holder[key] = to.name;
      if (qualified && to.namespace) holder.namespace = to.namespace;
    }
    const dependencies = parseDependencies(manifest).map((dependency) => {
      const to = find(dependency.kind, dependency.name, dependency.namespace ?? home);
      return to && groupOf(to.apiVersion) === dependency.group ? { ...dependency, ...to } : dependency;
    });
    if (dependencies.length > 0)
      object.metadata.annotations = {
        ...mapAt(object, "metadata.annotations"),
        [DEPENDS_ON]: dependencies.map(formatDependency).join(","),
      };
  }
  for (const [index, { object }] of manifests.entries()) {
    const to = moves[index]?.to;
    Object.assign(object.metadata, { name: to?.name }, to?.namespace && { namespace: to.namespace });
  }
}
