// Joins the installer of Terraform providers to the lock file.
import { diagnosticsOf, isPlinthError, PlinthError } from "../../model/diagnostic.ts";
import { own } from "../../model/value.ts";
import { LOCK_FILE, type LockedProvider, readLock, updateLock } from "../../project/lock-file.ts";
import type { TerraformEntry } from "../../project/package-entry.ts";
import { isVersion, newestFirst, parseConstraint } from "../../protocols/terraform/constraint.ts";
import { formatAddress, parseAddress, shortAddress } from "../../protocols/terraform/provider-source.ts";
import { PLATFORM } from "./address.ts";
import type { PlatformHashes } from "./hashes.ts";
import { type Installed, installProvider } from "./installer.ts";
import { UnpinnedBuildError } from "./pinned-builds.ts";
import { type InstallContext, Sources } from "./sources.ts";

export interface ReadyProvider extends LockedProvider {
  readonly executable: string;
}

/**
 * How far a pin may change. `run` only makes one that is missing. `install` also follows the project file, and adds
 * hashes for this platform, or for the registry's own build. `upgrade` moves it to the newest version that is allowed,
 * and also adds the other public registry's build from a mirror.
 */
export type PinPolicy = "run" | "install" | "upgrade";

/** Installs an entry of `packages` as the lock says, and brings the lock up to date. */
export async function installPinned(
  entry: TerraformEntry,
  context: InstallContext,
  policy: PinPolicy,
): Promise<ReadyProvider> {
  const locked = (await readLock(context.directory)).terraform.get(entry.name);
  const ready = await installEntry(entry, locked, context, policy);
  if (policy !== "run" || !locked) await updateLock(context.directory, (lock) => lock.terraform.set(entry.name, ready));
  return ready;
}

/** {@link installPinned}, for a caller that records the result itself. */
export function installEntry(
  entry: TerraformEntry,
  locked: LockedProvider | undefined,
  context: InstallContext,
  policy: PinPolicy,
): Promise<ReadyProvider> {
  return withSourceOf(entry, async () => {
    const sources = new Sources(parseAddress(entry.address), context);
    const source = formatAddress(sources.address);
    const pin = locked && pinFits(entry, locked) ? locked : undefined;
    if (locked && policy === "run") checkRunnable(entry, locked);
    const version = pin && policy !== "upgrade" ? pin.version : await sources.chooseVersion(entry.version);

    // A version's hashes outlive an upgrade that stays at it, or `--upgrade` would accept any swapped package.
    const known = locked?.source === source && locked.version === version ? hashesByRegistry(locked) : {};
    const { executable, hashes, registry } = await installKnown(sources, version, known, policy);
    // Other platforms keep the pins that they have: nothing here has checked the new ones against them.
    const here = [...new Set([...(known[registry]?.[PLATFORM] ?? []), ...(hashes[PLATFORM] ?? [])])].sort();
    const all = { ...known, [registry]: { ...hashes, ...known[registry], [PLATFORM]: here } };
    const { [sources.address.host]: ownHashes = {}, ...otherRegistries } = all;
    return { source, version, executable, hashes: ownHashes, otherRegistries };
  });
}

type HashesByRegistry = Readonly<Record<string, PlatformHashes>>;

function hashesByRegistry({ source, hashes, otherRegistries }: LockedProvider): HashesByRegistry {
  return { [parseAddress(source).host]: hashes, ...otherRegistries };
}

/** This platform's hashes, for the registries that have any. */
function buildsOf(known: HashesByRegistry): Record<string, readonly string[]> {
  const builds = Object.entries(known).map(([registry, hashes]) => [registry, own(hashes, PLATFORM) ?? []] as const);
  return Object.fromEntries(builds.filter(([, hashes]) => hashes.length > 0));
}

async function installKnown(
  sources: Sources,
  version: string,
  known: HashesByRegistry,
  policy: PinPolicy,
): Promise<Installed> {
  const builds = buildsOf(known);
  let registry: string | undefined;
  if (Object.keys(builds).length > 0) {
    try {
      return await installProvider(sources, { version, builds });
    } catch (error) {
      // A mirror could pass off anything as the other registry's build, so CI's `plinth install` does not take its word.
      const allowed = (direct: boolean): boolean => policy === "upgrade" || (policy === "install" && direct);
      if (!(error instanceof UnpinnedBuildError) || !allowed(error.provenance.direct)) throw error;
      registry = error.provenance.registry;
    }
  }
  const installed = await installProvider(sources, { version, registry, survey: true });
  if (Object.keys(known).length > 0) {
    const which = `${shortAddress(sources.address)}${registry ? ` from ${registry}` : ""}`;
    const message = `${LOCK_FILE} had no hash of ${which} for ${PLATFORM}, so this copy's is added`;
    sources.context.notify({ severity: "warning", message });
  }
  return installed;
}

function pinFits(entry: TerraformEntry, { source, version }: LockedProvider): boolean {
  return source === formatAddress(parseAddress(entry.address)) && parseConstraint(entry.version)(version);
}

function checkRunnable(entry: TerraformEntry, locked: LockedProvider): void {
  if (!pinFits(entry, locked))
    throw unusablePin(locked, `the project asks for ${entry.address} ${entry.version ?? ""}`.trim());
  checkHasHash(locked);
}

function checkHasHash(locked: LockedProvider): void {
  if (Object.keys(buildsOf(hashesByRegistry(locked))).length === 0)
    throw unusablePin(locked, `has no hash for ${PLATFORM}`);
}

function unusablePin({ source, version }: LockedProvider, problem: string): PlinthError {
  return new PlinthError(`${LOCK_FILE} pins ${source} ${version}, but ${problem}`, {
    hint: `Run \`plinth install\`, and commit ${LOCK_FILE}.`,
  });
}

/** For a project without files, and so without a lock. What was unpacked before is preferred, to keep off the network. */
export async function installUnpinned(entry: TerraformEntry, context: InstallContext): Promise<ReadyProvider> {
  const sources = new Sources(parseAddress(entry.address), context);
  const source = formatAddress(sources.address);
  const stored = (await sources.store.list()).filter((each) => each.source === source).map(({ version }) => version);
  const version =
    newestFirst(stored).find(parseConstraint(entry.version)) ?? (await sources.chooseVersion(entry.version));
  return { source, version, ...(await installProvider(sources, { version })) };
}

/** One exact version, as a state names it. If the lock still has its hashes, they are checked. */
export async function installExact(address: string, version: string, context: InstallContext): Promise<ReadyProvider> {
  if (!isVersion(version)) throw new PlinthError(`${JSON.stringify(version)} is not a version of ${address}`);
  const sources = new Sources(parseAddress(address), context);
  const source = formatAddress(sources.address);
  const pins = [...(await readLock(context.directory)).terraform.values()];
  const locked = pins.find((each) => each.source === source && each.version === version);
  if (locked) checkHasHash(locked);
  const builds = locked && buildsOf(hashesByRegistry(locked));
  return { source, version, ...(await installProvider(sources, { version, builds })) };
}

async function withSourceOf<T>({ source }: TerraformEntry, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw isPlinthError(error) ? new PlinthError(diagnosticsOf(error, { source })) : error;
  }
}
