// The built-in Kubernetes package serves any kind, so the project says which ones get classes.

import { join } from "node:path";
import { PlinthError } from "../../model/diagnostic.ts";
import type { PackageSchema } from "../../model/schema.ts";
import type { ProjectContext } from "../../project/context.ts";
import type { ProjectSettings } from "../../project/project-file.ts";
import { plural } from "../../util/text.ts";

export interface KindSources {
  /** A context of the kubeconfig, or `true` for its current one. */
  readonly fromCluster?: boolean | string;
  /** Paths, globs and URLs. */
  readonly crds?: readonly string[];
}

/** `undefined` unless the name stands for the built-in package. */
export function kindsFile({ packages, directory }: ProjectSettings, name: string): string | undefined {
  return name === "kubernetes" && !packages.has(name) ? join(directory, "kubernetes-types.json") : undefined;
}

export async function withKindsIn(file: string, schema: PackageSchema): Promise<PackageSchema> {
  const { readCatalog } = await import("../../providers/kubernetes/types/catalog.ts");
  const { withKinds } = await import("../../providers/kubernetes/types/schema.ts");
  return withKinds(schema, await readCatalog(file));
}

/** Adds the kinds to the project's file, or renews them there. Paths are relative to `cwd`. */
export async function recordKinds(
  context: ProjectContext,
  name: string,
  from: KindSources,
  cwd: string,
): Promise<void> {
  const { project, environment, signal, notify } = context;
  const file = kindsFile(project, name);
  if (!file) {
    throw new PlinthError("--from-cluster and --crds are only for the built-in package kubernetes", {
      hint: "Run `plinth add kubernetes` with them, in a project that lists no other package under that name.",
    });
  }
  const { mergeCatalogs, readCatalog, writeCatalog } = await import("../../providers/kubernetes/types/catalog.ts");
  const { catalogOfCluster, catalogOfFiles } = await import("../../providers/kubernetes/types/sources.ts");
  const warn = (message: string, hint?: string): void => notify({ severity: "warning", message, hint });
  const info = (message: string): void => notify({ severity: "info", message });
  const host = { name, directory: cwd, environment, signal, warn, log: { warn, info, debug() {} } };
  const earlier = await readCatalog(file);
  const { fromCluster, crds = [] } = from;
  const found = mergeCatalogs([
    ...(fromCluster ? [await catalogOfCluster(fromCluster === true ? undefined : fromCluster, host)] : []),
    ...(crds.length > 0 ? [await catalogOfFiles(crds, host)] : []),
  ]);
  await writeCatalog(file, mergeCatalogs([earlier, found]));
  info(`recorded ${plural(Object.keys(found.kinds).length, "kind")} in ${file}, which is to be committed`);
}
