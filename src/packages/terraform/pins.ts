// Joins the installer of Terraform providers to the lock file.
import { diagnosticsOf, isPlinthError, PlinthError } from "../../model/diagnostic.ts";
import { own } from "../../model/value.ts";
import { LOCK_FILE, type LockedProvider, readLock, updateLock } from "../../project/lock-file.ts";
import type { TerraformEntry } from "../../project/package-entry.ts";
import { formatAddress, PLATFORM, parseAddress, shortAddress } from "./address.ts";
import { isVersion, newestFirst, parseConstraint } from "./constraint.ts";
import { installProvider } from "./installer.ts";
import { type InstallContext, Sources } from "./sources.ts";

export interface ReadyProvider extends LockedProvider {
  readonly executable: string;
}

/**
 * How far a pin may change. `run` only makes one that is missing. `install` also follows the project file, and adds
 * hashes for this platform. `upgrade` moves it to the newest version that is allowed.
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
  return blaming(entry, async () => {
    const sources = new Sources(parseAddress(entry.address), context);
    const source = formatAddress(sources.address);
    const pin = locked && pinFits(entry, locked) ? locked : undefined;
    if (locked && policy === "run") checkRunnable(entry, locked);
    const version =
      pin && policy !== "upgrade" ? pin.version : await sources.chooseVersion(entry.version, policy === "upgrade");

    // A version's hashes outlive an upgrade that stays at it, or `--upgrade` would accept any swapped package.
    const known = locked?.source === source && locked.version === version ? locked.hashes : {};
    const pinned = own(known, PLATFORM)?.length ? known[PLATFORM] : undefined;
    const { executable, hashes } = await installProvider(sources, { version, pinned, survey: !pinned });
    if (!pinned && Object.keys(known).length > 0) {
      const message = `${LOCK_FILE} had no hash of ${shortAddress(sources.address)} for ${PLATFORM}, so this copy's is added`;
      context.notify({ severity: "warning", message });
    }
    // Other platforms keep the pins that they have: nothing here has checked the new ones against them.
    const here = [...new Set([...(pinned ?? []), ...(hashes[PLATFORM] ?? [])])].sort();
    return { source, version, executable, hashes: { ...hashes, ...known, [PLATFORM]: here } };
  });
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
  if (!own(locked.hashes, PLATFORM)?.length) throw unusablePin(locked, `has no hash for ${PLATFORM}`);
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
    newestFirst(stored).find(parseConstraint(entry.version)) ?? (await sources.chooseVersion(entry.version, false));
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
  const pinned = locked?.hashes[PLATFORM];
  return { source, version, ...(await installProvider(sources, { version, pinned })) };
}

async function blaming<T>({ source }: TerraformEntry, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw isPlinthError(error) ? new PlinthError(diagnosticsOf(error, { source })) : error;
  }
}
