import { progressLines } from "../../host/http/progress.ts";
import { type Diagnostic, isPlinthError, PlinthError } from "../../model/diagnostic.ts";
import { shortAddress } from "../../protocols/terraform/provider-source.ts";
import { mirroredAs, PLATFORM } from "./address.ts";
import { compareHashes, mergeHashes, type PlatformHashes, sha256OfFile } from "./hashes.ts";
import { executableIn, type LocalPackage } from "./mirror.ts";
import { PinnedBuilds, type Provenance, UnpinnedBuildError } from "./pinned-builds.ts";
import { NotPublishedError, type Release } from "./remote.ts";
import type { Sources } from "./sources.ts";
import type { Copy } from "./store.ts";

export interface Installed {
  readonly executable: string;
  /** This platform's, and if the request was to `survey`, those of every other that the source has. */
  readonly hashes: PlatformHashes;
  /** The host of the registry whose build it is. */
  readonly registry: string;
}

export interface InstallRequest {
  readonly version: string;
  /** What this platform's package must hash to, from whichever registry. With no pins, the first copy found is taken. */
  readonly pinned?: readonly string[];
  /** The same, by the registry that each build came from. */
  readonly builds?: Readonly<Record<string, readonly string[]>>;
  /** The builds come from .terraform.lock.hcl. */
  readonly dependencyLock?: boolean;
  /** Takes only the build of this registry. */
  readonly registry?: string;
  /** The hashes are about to be pinned, so they come from the source itself and not from what was unpacked before. */
  readonly survey?: boolean;
}

/** Makes one version ready to run. An unpacked package is run where it lies; archives are unpacked into the store. */
export async function installProvider(sources: Sources, request: InstallRequest): Promise<Installed> {
  const installer = new Installer(sources, request);
  const { folder, hashes, others, registry } =
    (request.survey ? undefined : await installer.fromStore()) ??
    (await installer.fromMirrors()) ??
    (await installer.fromCache()) ??
    (await installer.fromNetwork());
  return {
    executable: await executableIn(folder, sources.address.type),
    hashes: mergeHashes((request.survey && others) || {}, { [PLATFORM]: hashes }),
    registry: installer.pins.registryOf(hashes) ?? registry,
  };
}

interface Found extends Copy {
  readonly registry: string;
  readonly others?: PlatformHashes;
}

class Installer {
  readonly pins: PinnedBuilds;
  readonly #sources: Sources;
  readonly #request: InstallRequest;
  readonly #what: string;
  /** Sources may hold different builds, so one that does not fit is an error only if no other has the pinned one. */
  #refusal: PlinthError | undefined;

  constructor(sources: Sources, request: InstallRequest) {
    const { address } = sources;
    const { version, pinned, builds } = request;
    this.#sources = sources;
    this.#request = request;
    this.#what = `${shortAddress(address)} ${version}`;
    const anywhere = Object.fromEntries(mirroredAs(address).map(({ host }) => [host, pinned]));
    this.pins = new PinnedBuilds(address, this.#what, builds ?? anywhere, request.dependencyLock);
  }

  async fromStore(): Promise<Found | undefined> {
    const copy = (await this.#stored()).find(({ hashes }) => this.pins.fit(hashes));
    return copy && { ...copy, registry: this.#sources.address.host };
  }

  async fromMirrors(): Promise<Found | undefined> {
    const packages = (await this.#sources.mirrored()).filter((each) => this.#isWanted(each));
    for (const local of packages.filter(({ platform }) => platform === PLATFORM)) {
      const copy = await this.#unlessRefused(this.#open(local));
      const siblings = packages.filter(({ registry }) => registry === local.registry);
      if (copy) return { ...copy, others: this.#request.survey ? await this.#otherPlatforms(siblings) : {} };
    }
    // A mirror's copy that has changed is not hidden by a download, or by a cache.
    if (this.#refusal && !(this.#refusal instanceof UnpinnedBuildError)) throw this.#refusal;
    return undefined;
  }

  /** Terraform's cache is only a short cut: what does not fit there is skipped. */
  async fromCache(): Promise<Found | undefined> {
    for (const local of (await this.#sources.cached()).filter((each) => this.#isWanted(each))) {
      try {
        const copy = await this.#open(local);
        const published = this.#request.survey ? await this.#published() : undefined;
        // A first pin is of the build that a machine without this cache would get.
        if (published && published.registry !== local.registry) continue;
        const others = published?.hashes ?? {};
        if (compareHashes(copy.hashes, others[PLATFORM] ?? []) !== "mismatch") return { ...copy, others };
        this.#warn(`${local.path} does not have the hash that the registry lists, so it is not used`);
      } catch (error) {
        if (!isPlinthError(error)) throw error;
        if (error instanceof UnpinnedBuildError && this.#sources.offline) this.#refusal ??= error;
        else this.#warn(`${error.diagnostics[0]?.message}, so it is not used`);
      }
    }
    return undefined;
  }

  async fromNetwork(): Promise<Found> {
    const absences: Diagnostic[] = [];
    for await (const { release, label } of this.#releases(absences)) {
      const copy = await this.#unlessRefused(this.#download(release, { ...release, label: `the package of ${label}` }));
      if (copy) return { ...copy, registry: release.registry, others: release.hashes };
    }
    throw (
      this.#refusal ?? (absences.length > 0 ? new PlinthError(absences) : await this.#sources.unavailable(this.#what))
    );
  }

  async *#releases(absences: Diagnostic[]): AsyncIterable<{ release: Release; label: string }> {
    const { version } = this.#request;
    for (const remote of await this.#sources.remotes()) {
      try {
        for await (const release of remote.releases(version))
          if (this.#isWanted({ ...release, version })) yield { release, label: remote.label };
      } catch (error) {
        if (!(error instanceof NotPublishedError)) throw error;
        absences.push(...error.diagnostics);
      }
    }
  }

  async #download(release: Release, provenance: Provenance): Promise<Copy> {
    const {
      url,
      sha256: expected,
      signedBy,
      hashes: { [PLATFORM]: listed = [] },
    } = release;
    for (const warning of release.warnings) this.#warn(warning);
    if (expected) this.pins.refuseMismatch([`zh:${expected}`], provenance);
    const stored = (await this.#stored()).find(({ hashes }) => compareHashes(hashes, listed) === "match");
    if (stored) {
      this.pins.accept(stored.hashes, provenance);
      return stored;
    }
    const { displayUrl, fetchToFile } = await import("../../host/http/download.ts");
    const say = (message: string): void => this.#sources.context.notify({ severity: "info", message });
    return this.#sources.store.withScratchFile(async (path) => {
      const { sha256 } = await fetchToFile(url, path, {
        ...release.fetchOptions,
        onProgress: progressLines(this.#what, say),
      });
      if (expected && sha256 !== expected) {
        throw new PlinthError(`${displayUrl(url)} does not have the checksum that its publisher lists`, {
          detail: `expected ${expected}\nreceived ${sha256}`,
          hint: "Nothing was installed. Try again; if it happens again, the file was changed after its release.",
        });
      }
      const copy = await this.#unpack({ path, sha256, label: displayUrl(url) }, (hashes) => {
        this.pins.accept(hashes, provenance);
        if (compareHashes(hashes, listed) === "mismatch")
          throw new PlinthError(`${provenance.label} does not have the hash that is listed for ${this.#what}`);
      });
      say(`installed ${this.#what}${signedBy ? `, signed by key ${signedBy}` : ""}`);
      return copy;
    });
  }

  async #open({ path, packed, registry }: LocalPackage): Promise<Found> {
    const provenance = { registry, direct: false, label: path };
    const accept = (hashes: readonly string[]): void => this.pins.accept(hashes, provenance);
    let copy: Copy;
    if (packed) {
      const sha256 = await sha256OfFile(path);
      this.pins.refuseMismatch([`zh:${sha256}`], provenance);
      const stored = (await this.#stored()).find(({ hashes }) => hashes.includes(`zh:${sha256}`));
      copy = stored ?? (await this.#unpack({ path, sha256, label: path }, accept));
    } else {
      await executableIn(path, this.#sources.address.type);
      copy = { folder: path, hashes: [await this.#sources.store.contentHash(path)] };
    }
    accept(copy.hashes);
    return { ...copy, registry };
  }

  /** The cache holds one platform, and a lock that knew no other would stop a team's other machines. */
  async #published(): Promise<Release | undefined> {
    const problems: Diagnostic[] = [];
    try {
      for await (const { release } of this.#releases(problems)) return release;
    } catch (error) {
      if (!isPlinthError(error)) throw error;
      problems.unshift(...error.diagnostics);
    }
    if (problems[0]) this.#warn(`${this.#what} is pinned for ${PLATFORM} only: ${problems[0].message}`);
    return undefined;
  }

  async #otherPlatforms(packages: readonly LocalPackage[]): Promise<PlatformHashes> {
    const hashes = new Map<string, string[]>();
    for (const { platform, path, packed } of packages) {
      if (platform === PLATFORM || hashes.has(platform)) continue;
      hashes.set(platform, [packed ? `zh:${await sha256OfFile(path)}` : await this.#sources.store.contentHash(path)]);
    }
    return Object.fromEntries(hashes);
  }

  #isWanted({ version, registry }: { version: string; registry: string }): boolean {
    return version === this.#request.version && registry === (this.#request.registry ?? registry);
  }

  #unlessRefused<T>(work: Promise<T>): Promise<T | undefined> {
    return work.catch((error: unknown) => {
      if (!isPlinthError(error)) throw error;
      // A build that is merely unknown must not hide one that is wrong.
      if (!this.#refusal || this.#refusal instanceof UnpinnedBuildError) this.#refusal = error;
      return undefined;
    });
  }

  #stored(): Promise<Copy[]> {
    return this.#sources.store.copies(this.#sources.address, this.#request.version, (folder) =>
      this.#warn(`${folder} has changed since it was installed, so it is thrown away`),
    );
  }

  #unpack(
    archive: { path: string; sha256: string; label: string },
    accept: (hashes: readonly string[]) => void,
  ): Promise<Copy> {
    const { store, address, context } = this.#sources;
    return store.add(address, this.#request.version, archive, { signal: context.signal, accept });
  }

  #warn(message: string): void {
    this.#sources.context.notify({ severity: "warning", message });
  }
}
