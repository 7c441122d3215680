import { progressLines } from "../../host/http/progress.ts";
import { isPlinthError, PlinthError } from "../../model/diagnostic.ts";
import { PLATFORM, shortAddress } from "./address.ts";
import { compareHashes, mergeHashes, type PlatformHashes, sha256OfFile } from "./hashes.ts";
import { executableIn, type LocalPackage } from "./mirror.ts";
import type { Sources } from "./sources.ts";
import type { Copy } from "./store.ts";

export interface Installed {
  readonly executable: string;
  /** This platform's, and if the request was to `survey`, those of every other that the source has. */
  readonly hashes: PlatformHashes;
}

export interface InstallRequest {
  readonly version: string;
  /** What this platform's package must hash to. Without it, the first copy found is taken. */
  readonly pinned?: readonly string[];
  /** The hashes are about to be pinned, so they come from the source itself and not from what was unpacked before. */
  readonly survey?: boolean;
}

/** Makes one version ready to run. An unpacked package is run where it lies; archives are unpacked into the store. */
export async function installProvider(sources: Sources, request: InstallRequest): Promise<Installed> {
  const installer = new Installer(sources, request);
  const { folder, hashes, others } =
    (request.survey ? undefined : await installer.fromStore()) ??
    (await installer.fromMirrors()) ??
    (await installer.fromCache()) ??
    (await installer.fromRegistry());
  return {
    executable: await executableIn(folder, sources.address.type),
    hashes: mergeHashes((request.survey && others) || {}, { [PLATFORM]: hashes }),
  };
}

interface Found extends Copy {
  readonly others?: PlatformHashes;
}

class Installer {
  readonly #sources: Sources;
  readonly #request: InstallRequest;
  readonly #what: string;

  constructor(sources: Sources, request: InstallRequest) {
    this.#sources = sources;
    this.#request = request;
    this.#what = `${shortAddress(sources.address)} ${request.version}`;
  }

  async fromStore(): Promise<Found | undefined> {
    return (await this.#stored()).find(({ hashes }) => this.#fits(hashes));
  }

  /** Mirrors may hold different builds, so it fails only if none of them has the pinned one. */
  async fromMirrors(): Promise<Found | undefined> {
    const packages = (await this.#sources.mirrored()).filter(({ version }) => version === this.#request.version);
    let refusal: PlinthError | undefined;
    for (const local of packages.filter(({ platform }) => platform === PLATFORM)) {
      try {
        const copy = await this.#open(local);
        return { ...copy, others: this.#request.survey ? await this.#otherPlatforms(packages) : {} };
      } catch (error) {
        if (!isPlinthError(error)) throw error;
        refusal ??= error;
      }
    }
    if (refusal) throw refusal;
    return undefined;
  }

  /** Terraform's cache is only a short cut: what does not fit there is passed over. */
  async fromCache(): Promise<Found | undefined> {
    for (const local of (await this.#sources.cached()).filter(({ version }) => version === this.#request.version)) {
      try {
        const copy = await this.#open(local);
        const others = this.#request.survey ? await this.#published() : {};
        if (compareHashes(copy.hashes, others[PLATFORM] ?? []) !== "mismatch") return { ...copy, others };
        this.#warn(`${local.path} does not have the hash that the registry lists, so it is not used`);
      } catch (error) {
        if (!isPlinthError(error)) throw error;
        this.#warn(`${error.diagnostics[0]?.message}, so it is not used`);
      }
    }
    return undefined;
  }

  async fromRegistry(): Promise<Found> {
    const { store, context } = this.#sources;
    const registry = await this.#sources.registry(this.#what);
    const release = await registry.release(this.#request.version);
    const { sha256, signedBy, hashes: others } = release;
    const label = "the registry's package";
    if (signedBy === undefined)
      this.#warn(`the registry has no signing key for ${this.#what}; only checksums vouch for it`);
    this.#refuseMismatch([`zh:${sha256}`], label);
    const accept = (hashes: readonly string[]): void => {
      this.#accept(hashes, label);
      if (compareHashes(hashes, others[PLATFORM] ?? []) === "mismatch")
        throw new PlinthError(`the content of ${this.#what} does not have the hash that the registry lists`);
    };
    const say = (message: string): void => context.notify({ severity: "info", message });

    let copy = await this.#storedArchive(sha256);
    copy ??= await store.withScratchFile(async (path) => {
      await registry.download(release, path, progressLines(this.#what, say));
      const added = await this.#unpack({ path, sha256, label: `${label} of ${this.#what}` }, accept);
      say(`installed ${this.#what}${signedBy ? `, signed by key ${signedBy}` : ""}`);
      return added;
    });
    accept(copy.hashes);
    return { ...copy, others };
  }

  async #open({ path, packed }: LocalPackage): Promise<Copy> {
    const accept = (hashes: readonly string[]): void => this.#accept(hashes, path);
    let copy: Copy;
    if (packed) {
      const sha256 = await sha256OfFile(path);
      this.#refuseMismatch([`zh:${sha256}`], path);
      copy = (await this.#storedArchive(sha256)) ?? (await this.#unpack({ path, sha256, label: path }, accept));
    } else {
      await executableIn(path, this.#sources.address.type);
      copy = { folder: path, hashes: [await this.#sources.store.contentHash(path)] };
    }
    accept(copy.hashes);
    return copy;
  }

  /** The cache holds one platform, and a lock that knew no other would stop a team's other machines. */
  async #published(): Promise<PlatformHashes> {
    if (this.#sources.offline) return {};
    try {
      return (await (await this.#sources.registry(this.#what)).release(this.#request.version)).hashes;
    } catch (error) {
      if (!isPlinthError(error)) throw error;
      this.#warn(`${this.#what} is pinned for ${PLATFORM} only: ${error.diagnostics[0]?.message}`);
      return {};
    }
  }

  async #otherPlatforms(packages: readonly LocalPackage[]): Promise<PlatformHashes> {
    const hashes = new Map<string, string[]>();
    for (const { platform, path, packed } of packages) {
      if (platform === PLATFORM || hashes.has(platform)) continue;
      hashes.set(platform, [packed ? `zh:${await sha256OfFile(path)}` : await this.#sources.store.contentHash(path)]);
    }
    return Object.fromEntries(hashes);
  }

  #stored(): Promise<Copy[]> {
    return this.#sources.store.copies(this.#sources.address, this.#request.version, (folder) =>
      this.#warn(`${folder} has changed since it was installed, so it is thrown away`),
    );
  }

  async #storedArchive(sha256: string): Promise<Copy | undefined> {
    return (await this.#stored()).find(({ hashes }) => hashes.includes(`zh:${sha256}`));
  }

  #unpack(
    archive: { path: string; sha256: string; label: string },
    accept: (hashes: readonly string[]) => void,
  ): Promise<Copy> {
    const { store, address, context } = this.#sources;
    return store.add(address, this.#request.version, archive, { signal: context.signal, accept });
  }

  #fits(hashes: readonly string[]): boolean {
    return this.#request.pinned === undefined || compareHashes(hashes, this.#request.pinned) === "match";
  }

  #accept(hashes: readonly string[], where: string): void {
    this.#refuseMismatch(hashes, where);
    if (this.#fits(hashes)) return;
    throw new PlinthError(`${where} cannot be checked: plinth.lock has only the hash of the archive of ${this.#what}`, {
      hint: "Run `plinth install` once from the registry or from a packed mirror, which adds the hash of its content.",
    });
  }

  #refuseMismatch(hashes: readonly string[], where: string): void {
    const { pinned = [] } = this.#request;
    if (compareHashes(hashes, pinned) !== "mismatch") return;
    throw new PlinthError(`${where} does not match the hashes of ${this.#what} in plinth.lock`, {
      detail: [...pinned.map((hash) => `pinned ${hash}`), ...hashes.map((hash) => `found  ${hash}`)].join("\n"),
      hint: "It was not run. If you trust this build, delete the package's entry from plinth.lock and run `plinth install`.",
    });
  }

  #warn(message: string): void {
    this.#sources.context.notify({ severity: "warning", message });
  }
}
