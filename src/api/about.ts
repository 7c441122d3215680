import { resolve } from "node:path";
import { plinthHome, plinthVersion } from "../host/installation.ts";
import { isInProject } from "../project/find-project.ts";
import type { PackageEntry } from "../project/package-entry.ts";
import type { ProjectOptions } from "../stack/options.ts";
import { selectedStack } from "../stack/selection.ts";
import { Workspace } from "../stack/workspace.ts";

export interface About {
  readonly plinth: string;
  readonly node: string;
  readonly platform: string;
  readonly home: string;
  readonly project?: {
    readonly name: string;
    readonly file: string | undefined;
    readonly runtime: string;
    /** It holds no password. */
    readonly backend: string;
    readonly stack?: string;
    readonly packages: readonly ListedPackage[];
  };
}

/** As the project file lists it. */
export interface ListedPackage {
  readonly name: string;
  readonly kind: "module" | "yaml" | "terraform-module" | "terraform" | "pulumi";
  readonly source?: string;
  readonly version?: string;
}

/** Versions and places, for a bug report. It works outside a project too. */
export async function about(options: ProjectOptions = {}): Promise<About> {
  const facts = {
    plinth: plinthVersion(),
    node: process.versions.node,
    platform: `${process.platform} ${process.arch}`,
    home: plinthHome(options.environment ?? process.env),
  };
  if (!isInProject(resolve(options.cwd ?? "."))) return facts;
  const workspace = await Workspace.open(options);
  const { name, file, runtime, packages } = workspace.context.project;
  try {
    const [backend, stack] = [(await workspace.backend()).url, await selectedStack(workspace)];
    const listed = [...packages.values()].map(describe);
    return { ...facts, project: { name, file: file?.path, runtime: runtime.name, backend, stack, packages: listed } };
  } finally {
    await workspace.close();
  }
}

function describe(entry: PackageEntry): ListedPackage {
  const { name, kind } = entry;
  if (entry.kind === "terraform" || entry.kind === "terraform-module")
    return { name, kind, source: entry.address, version: entry.version };
  if (entry.kind === "pulumi") return { name, kind, source: entry.path ?? entry.plugin, version: entry.version };
  return { name, kind, source: entry.path };
}
