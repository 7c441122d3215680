// The modules that `tofu init` or `terraform init` has put in .terraform/modules.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { readTextIfPresent } from "../../../host/files.ts";
import { isPlinthError } from "../../../model/diagnostic.ts";
import { tryParseJson } from "../../../model/json-text.ts";
import type { ProjectContext } from "../../../project/context.ts";
import { dataFolder, rootModuleFolder } from "../../../project/terraform-folder.ts";
import { parseModuleConstraint } from "../../../protocols/terraform/constraint.ts";
import type { InstalledModule, ModuleRequest } from "../../../runtimes/terraform/config/index.ts";
import { parseRemoteSource } from "../../../runtimes/terraform/config/module-source.ts";

interface ManifestEntry {
  readonly Key?: string;
  readonly Source?: string;
  readonly Version?: string;
  readonly Dir?: string;
}

export type InitializedModules = (request: ModuleRequest) => InstalledModule | undefined;

/** A module is skipped if its call has changed since, or if its folder is gone. */
export async function initializedModules({ project, environment }: ProjectContext): Promise<InitializedModules> {
  const folder = join(dataFolder(project, environment), "modules");
  const text = (await readTextIfPresent(join(folder, "modules.json"))) ?? "";
  const listed = tryParseJson<{ Modules?: readonly (ManifestEntry | null)[] } | null>(text)?.Modules;
  const entries = new Map((Array.isArray(listed) ? listed : []).map((entry) => [entry?.Key, entry]));
  return ({ path, source, constraint }) => {
    const key = path.join(".");
    const { Source: recorded, Version: version, Dir: place }: ManifestEntry = entries.get(key) ?? {};
    if (typeof recorded !== "string" || typeof place !== "string") return undefined;
    const directory = resolve(rootModuleFolder(project), place);
    if (canonical(recorded) !== canonical(source) || !existsSync(directory)) return undefined;
    if (constraint !== undefined && !parseModuleConstraint(constraint)(String(version))) return undefined;
    return { directory, packageDirectory: join(folder, key), version };
  };
}

/** The manifest spells sources out in full. */
function canonical(source: string): string {
  const full = source
    .replace(/^registry\.terraform\.io\//, "")
    .replace(/^(?:git::)?(\w[\w.-]*@\w[\w.-]*):/, "git::ssh://$1/");
  try {
    return JSON.stringify(parseRemoteSource(full));
  } catch (error) {
    if (isPlinthError(error)) return full.replace(/^(\w+::)?(\w+:\/\/)?/, "");
    throw error;
  }
}
