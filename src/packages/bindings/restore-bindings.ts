// This runs before every program, so it loads the installer and the generators only if they are needed.

import type { ProjectContext } from "../../project/context.ts";
import { readLock } from "../../project/lock-file.ts";
import type { ProjectSettings } from "../../project/project-file.ts";
import { BUILT_IN_PACKAGES } from "../kinds.ts";
import { Bindings } from "./bindings.ts";

export function hasPackage({ packages }: ProjectSettings, name: string): boolean {
  return packages.has(name) || Object.hasOwn(BUILT_IN_PACKAGES, name);
}

const isModule = ({ packages }: ProjectSettings, name: string): boolean =>
  ["module", "yaml", "terraform-module"].includes(packages.get(name)?.kind ?? "");

/** Modules come last, since they may import the bindings of the others. */
export function inOrder(names: Iterable<string>, project: ProjectSettings): string[] {
  return [...new Set(names)].sort((a, b) => Number(isModule(project, a)) - Number(isModule(project, b)));
}

/**
 * Makes the bindings that the lock lists, where they are missing or were made for another version. `for-modules`
 * leaves out those of modules, since making them would load the modules.
 */
export async function restoreBindings(context: ProjectContext, scope: "all" | "for-modules" = "all"): Promise<void> {
  const { project } = context;
  if (!project.file) return;
  const lock = await readLock(project.directory);
  for (const name of inOrder(lock.bindings.keys(), project)) {
    if (!hasPackage(project, name) || (scope === "for-modules" && isModule(project, name))) continue;
    const isTerraform = project.packages.get(name)?.kind === "terraform";
    const pin = isTerraform ? lock.terraform.get(name) : undefined;
    const all = (lock.bindings.get(name) ?? []).map((language) => new Bindings(project, name, language));
    if ((await Promise.all(all.map((bindings) => bindings.areCurrent(pin)))).every(Boolean)) continue;
    const { preparePackage } = await import("../install.ts");
    const { record } = await preparePackage(context, name, "run", []);
    if (isTerraform && !pin) await record();
  }
}
