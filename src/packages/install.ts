import { relative } from "node:path";
import type { ProviderPackage } from "../model/provider.ts";
import { isTerraformPackageName } from "../model/terraform.ts";
import type { ProjectContext } from "../project/context.ts";
import { type BindingLanguage, type LockedProvider, readLock, updateLock } from "../project/lock-file.ts";
import { isTerraformProject } from "../project/terraform-folder.ts";
import { Bindings, generateBindings } from "./bindings/bindings.ts";
import { hasPackage, inOrder } from "./bindings/restore-bindings.ts";
import type { InstalledPackage } from "./results.ts";
import { ProjectPackages } from "./source.ts";
import { installContext, packageOfInstalled } from "./terraform/kind.ts";
import { installEntry, type PinPolicy } from "./terraform/pins.ts";

/** A package that is ready to use, with `record`, which adds it to the lock file. */
export interface Prepared {
  readonly found: ProviderPackage;
  readonly summary: InstalledPackage;
  record(): Promise<void>;
}

/** Installs one package, and writes its bindings in the languages that the lock lists and in `languages`. */
export async function preparePackage(
  context: ProjectContext,
  name: string,
  policy: PinPolicy,
  languages: readonly BindingLanguage[],
): Promise<Prepared> {
  const { project } = context;
  const { directory } = project;
  const entry = project.packages.get(name);
  const lock = await readLock(directory);
  const locked = lock.terraform.get(name);
  const pin =
    entry?.kind === "terraform" ? await installEntry(entry, locked, installContext(context), policy) : undefined;
  const found =
    entry?.kind === "terraform" && pin
      ? packageOfInstalled(entry, pin, context)
      : await new ProjectPackages(context, async () => undefined).resolve(name, {});

  const wanted = [...new Set([...(lock.bindings.get(name) ?? []), ...languages])].sort();
  const all = wanted.map((language) => new Bindings(project, name, language));
  const bound = (await generateBindings(await outOfDate(all, pin), found, pin, context.notify)) ? all : [];
  for (const bindings of bound) await bindings.link();

  const { source, version } = found.identity;
  const summary: InstalledPackage = {
    name,
    kind: entry?.kind ?? "builtin",
    source,
    version,
    previousVersion: pin && locked?.version !== pin.version ? locked?.version : undefined,
    bindings: bound.map(({ language, module, folder }) => ({
      language,
      module,
      folder: relative(directory, folder.path),
    })),
  };
  const record = (): Promise<void> =>
    updateLock(directory, ({ terraform, bindings }) => {
      if (pin) terraform.set(name, pin);
      else terraform.delete(name);
      if (bound.length > 0) bindings.set(name, wanted);
    });
  return { found, summary, record };
}

/** Only a pinned package is known not to have changed. The others may be source that is being worked on. */
async function outOfDate(all: readonly Bindings[], pin: LockedProvider | undefined): Promise<Bindings[]> {
  const stale: Bindings[] = [];
  for (const bindings of all)
    if (!pin || !(await bindings.areCurrent(pin)) || !(await bindings.folder.isWhole())) stale.push(bindings);
  return stale;
}

/** Makes the lock, this machine and the bindings agree with the project file. */
export async function installAll(context: ProjectContext, upgrade: boolean): Promise<InstalledPackage[]> {
  const { project } = context;
  const { directory } = project;
  const lock = await readLock(directory);
  const isWanted = (name: string): boolean => hasPackage(project, name);
  const installed: InstalledPackage[] = [];
  // First, since the bindings of a YAML package are made from its modules.
  await (await import("./yaml.ts")).installModules(context, upgrade);
  const listsModules = [...project.packages.values()].some(({ kind }) => kind === "terraform-module");
  if (!isTerraformProject(project) && (listsModules || lock.terraformModules.size > 0))
    await (await import("./terraform/modules/listed.ts")).installListedModules(context, upgrade);
  for (const name of inOrder([...project.packages.keys(), ...lock.bindings.keys()].filter(isWanted), project)) {
    // Programs on Pulumi's SDKs mostly use Pulumi's packages, so they get bindings only by asking.
    const languages = project.runtime.name === "plinth" && project.packages.has(name) ? (["typescript"] as const) : [];
    const { summary, record } = await preparePackage(context, name, upgrade ? "upgrade" : "install", languages);
    await record();
    installed.push(summary);
  }

  for (const [name, languages] of lock.bindings)
    for (const language of isWanted(name) ? [] : languages) await new Bindings(project, name, language).remove();
  await updateLock(directory, ({ terraform, bindings }) => {
    for (const name of terraform.keys())
      if (!project.packages.has(name) && !isTerraformPackageName(name)) terraform.delete(name);
    for (const name of bindings.keys()) if (!isWanted(name)) bindings.delete(name);
  });
  return installed;
}
