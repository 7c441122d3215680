// What `plinth add` and `plinth install` do for the Terraform modules that a project lists.

import { posix } from "node:path";
import { terraformPackageName } from "../../../model/terraform.ts";
import type { ProjectContext } from "../../../project/context.ts";
import type { LockedTerraformModule } from "../../../project/lock-file.ts";
import type { TerraformModuleEntry } from "../../../project/package-entry.ts";
import type { ProviderRequirement } from "../../../runtimes/terraform/config/index.ts";
import { parseRemoteSource } from "../../../runtimes/terraform/config/module-source.ts";
import { groupBy } from "../../../util/group.ts";
import { pinRequirements } from "../configuration.ts";
import { ListedModule } from "./package.ts";
import { plainVersion } from "./registry.ts";

/** `vpc` for `terraform-aws-modules/vpc/aws`, and for a repository named `terraform-aws-vpc`. */
export function usualModuleName(address: string): string {
  const source = parseRemoteSource(address);
  if (source.folder !== "") return posix.basename(source.folder);
  if (source.kind === "registry") return source.name.split("/")[1] as string;
  const last = posix.basename(source.url.replace(/\?.*/s, "").replaceAll(":", "/"));
  return last.replace(/\..*/s, "").replace(/^terraform-[^-]+-/, "");
}

/** One for each provider, with the constraints of all. */
function merged(requirements: readonly ProviderRequirement[]): ProviderRequirement[] {
  return [...groupBy(requirements, ({ source }) => [source]).values()].map((group) => ({
    ...(group[0] as ProviderRequirement),
    version: [...new Set(group.flatMap(({ version }) => version?.split(", ") ?? []))].join(", ") || undefined,
  }));
}

export interface ModuleSurvey {
  /** The one that a registry has offered. */
  readonly version: string | undefined;
  /** The providers that it requires and the project does not list, by short address. */
  readonly unlisted: readonly { readonly address: string; readonly version?: string }[];
}

/** Fetches and loads a module, and writes nothing in the project. */
export async function surveyModule(entry: TerraformModuleEntry, context: ProjectContext): Promise<ModuleSurvey> {
  const module = new ListedModule(entry, context);
  await module.tokens();
  const [pin] = (await module.pins()).values();
  const loaded = [...(await module.loadAll()).values()];
  const required = merged(loaded.flatMap(({ configuration }) => [...configuration.providers.values()]));
  const all = required.map(({ source, version }) => ({ address: terraformPackageName(source), version }));
  return {
    version: pin?.version && plainVersion(pin.version),
    unlisted: all.filter(({ address }) => module.listedAs(address).length === 0),
  };
}

/** Makes plinth.lock pin exactly what the listed modules need. */
export async function installListedModules(context: ProjectContext, upgrade: boolean): Promise<void> {
  const { required, pins } = await withListedModules(context, upgrade, { required: [], pins: new Map() });
  await pinRequirements(context, required, pins, upgrade ? "upgrade" : "install");
}

export interface Requirements {
  readonly required: readonly ProviderRequirement[];
  readonly pins: ReadonlyMap<string, LockedTerraformModule>;
}

/** Adds the listed modules, those that they call, and the providers that only they use. */
export async function withListedModules(
  context: ProjectContext,
  upgrade: boolean,
  others: Requirements,
): Promise<Requirements> {
  const [required, pins] = [[...others.required], new Map(others.pins)];
  for (const entry of context.project.packages.values()) {
    if (entry.kind !== "terraform-module") continue;
    const module = new ListedModule(entry, context, upgrade);
    for (const loaded of (await module.loadAll()).values()) required.push(...module.ownRequirements(loaded));
    for (const [key, pin] of await module.pins()) pins.set(key, pin);
  }
  return { required: merged(required), pins };
}
