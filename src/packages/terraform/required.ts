// The providers that Terraform configurations require. Their packages are named by their source addresses.
import { join } from "node:path";
import { diagnosticsOf, isPlinthError, PlinthError } from "../../model/diagnostic.ts";
import type { PackageIdentity, ProviderPackage } from "../../model/provider.ts";
import { terraformSource } from "../../model/terraform.ts";
import type { ProjectContext } from "../../project/context.ts";
import { readLock } from "../../project/lock-file.ts";
import type { TerraformEntry } from "../../project/package-entry.ts";
import { dataFolder, rootModuleFolder } from "../../project/terraform-folder.ts";
import { newestFirst, parseConstraint } from "../../protocols/terraform/constraint.ts";
import { parseAddress } from "../../protocols/terraform/provider-source.ts";
import { PLATFORM } from "./address.ts";
import { DEPENDENCY_LOCK, type DependencyLock, readDependencyLocks } from "./dependency-lock.ts";
import { installProvider } from "./installer.ts";
import { installContext, packageOfInstalled } from "./kind.ts";
import { packagesIn } from "./mirror.ts";
import { UnpinnedBuildError } from "./pinned-builds.ts";
import { installEntry, installExact, installUnpinned, type PinPolicy, type ReadyProvider } from "./pins.ts";
import { type InstallContext, Sources } from "./sources.ts";

export interface RequiredProvider extends ReadyProvider {
  /** It is .terraform.lock.hcl that pins it, so plinth.lock need not. */
  readonly hasDependencyLock?: boolean;
}

/**
 * Installs the version that .terraform.lock.hcl or plinth.lock pins, or else one that `constraint` allows. It writes
 * nothing in the project. With a `policy`, the result has the hashes for a pin.
 */
export async function installRequired(
  name: string,
  constraint: string | undefined,
  context: ProjectContext,
  policy?: PinPolicy,
): Promise<RequiredProvider> {
  const place = placeOf(context);
  const entry: TerraformEntry = { kind: "terraform", name, address: terraformSource(name), version: constraint };
  const theirs = readDependencyLocks(rootModuleFolder(context.project)).get(name);
  let ours = (await readLock(context.project.directory)).terraform.get(name);
  let version = constraint;
  if (theirs) {
    checkAllowed(entry, theirs);
    // An equal pin of ours is for the other registry's build, and spares asking the network for it again.
    if (ours?.version !== theirs.version) ours = undefined;
    const ready = ours ? undefined : await installLocked(entry, theirs, place);
    if (ready) return { ...ready, hasDependencyLock: true };
    version = theirs.version;
  } else if (!ours && policy !== "upgrade") version = (await initializedVersion(entry, place)) ?? constraint;
  const chosen = { ...entry, version };
  return ours || policy ? installEntry(chosen, ours, place, policy ?? "run") : installUnpinned(chosen, place);
}

export async function requiredPackage(
  name: string,
  constraint: string | undefined,
  context: ProjectContext,
): Promise<ProviderPackage> {
  return servedFromRootModule(name, await installRequired(name, constraint, context), context);
}

/** As in Terraform, the version that is pinned now also serves what an earlier one made. */
export async function storedPackage(
  { name, version }: PackageIdentity,
  context: ProjectContext,
): Promise<ProviderPackage> {
  const pin =
    readDependencyLocks(rootModuleFolder(context.project)).get(name) ??
    (await readLock(context.project.directory)).terraform.get(name);
  if (version === undefined || (pin && newestFirst([version, pin.version])[0] === pin.version))
    return requiredPackage(name, undefined, context);
  return servedFromRootModule(name, await installExact(terraformSource(name), version, placeOf(context)), context);
}

/** A provider's relative paths start from the root module. */
function servedFromRootModule(name: string, ready: ReadyProvider, context: ProjectContext): ProviderPackage {
  const project = { ...context.project, directory: rootModuleFolder(context.project) };
  return packageOfInstalled({ name }, ready, { ...context, project });
}

function placeOf(context: ProjectContext): InstallContext {
  return {
    ...installContext(context),
    initialized: join(dataFolder(context.project, context.environment), "providers"),
  };
}

function checkAllowed({ name, version: constraint }: TerraformEntry, { version, source }: DependencyLock): void {
  if (parseConstraint(constraint)(version)) return;
  throw new PlinthError(`${DEPENDENCY_LOCK} pins ${name} ${version}, but the configuration asks for ${constraint}`, {
    source,
    hint: "Run `tofu init -upgrade`, or delete this block to let Plinth choose a version and pin it in plinth.lock.",
  });
}

/** `undefined` if the hashes are of HashiCorp's build, and the registry offers OpenTofu's build of that version. */
async function installLocked(
  { name, address }: TerraformEntry,
  { registry, version, hashes, source }: DependencyLock,
  place: InstallContext,
): Promise<ReadyProvider | undefined> {
  const request = { version, builds: hashes.length > 0 ? { [registry]: hashes } : {}, dependencyLock: true };
  try {
    return { source: address, version, ...(await installProvider(new Sources(parseAddress(address), place), request)) };
  } catch (error) {
    if (!(error instanceof UnpinnedBuildError && error.provenance.direct))
      throw isPlinthError(error) ? new PlinthError(diagnosticsOf(error, { source })) : error;
    const message = `these hashes are of the build from ${registry}, so only the version is kept: ${name} ${version} comes from ${error.provenance.registry}`;
    place.notify({ severity: "warning", message, source });
    return undefined;
  }
}

async function initializedVersion(entry: TerraformEntry, { initialized }: InstallContext): Promise<string | undefined> {
  const packages = initialized ? await packagesIn([initialized], parseAddress(entry.address)) : [];
  const versions = packages.filter(({ platform }) => platform === PLATFORM).map(({ version }) => version);
  return newestFirst(versions).find(parseConstraint(entry.version));
}
