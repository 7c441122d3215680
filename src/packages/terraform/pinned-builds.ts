// Checks a copy of a provider against the lock. OpenTofu rebuilds HashiCorp's providers, so one version can have a
// build from each public registry, and the two have different hashes.
import { PlinthError } from "../../model/diagnostic.ts";
import type { ProviderAddress } from "../../protocols/terraform/provider-source.ts";
import { mirroredAs } from "./address.ts";
import { compareHashes } from "./hashes.ts";

/** Where a copy was found. */
export interface Provenance {
  /** The host of the registry whose build it is said to be. */
  readonly registry: string;
  /** Whether it comes from that registry itself, and not from a mirror or a cache. */
  readonly direct: boolean;
  /** For messages. */
  readonly label: string;
}

/** The copy is from a registry whose build the lock does not know. */
export class UnpinnedBuildError extends PlinthError {
  readonly provenance: Provenance;

  constructor(what: string, provenance: Provenance, pinned: readonly string[]) {
    const { registry, direct, label } = provenance;
    const command = direct ? "plinth install" : "plinth install --upgrade";
    super(
      `${label} is the build of ${what} from ${registry}, and plinth.lock pins only the one from ${pinned.join(" and ")}`,
      {
        hint: `It was not run. ${TWO_BUILDS} To pin this one too, run \`${command}\` and commit plinth.lock.`,
      },
    );
    this.provenance = provenance;
  }
}

const TWO_BUILDS = "OpenTofu and HashiCorp publish different builds of the same version.";

/** This platform's hashes of one version, by registry. With none, every copy fits. */
export class PinnedBuilds {
  readonly #builds: ReadonlyMap<string, readonly string[]>;
  readonly #what: string;
  readonly #public: boolean;
  /** The hashes are from .terraform.lock.hcl. It does not say whose each is, so any one that matches is enough. */
  readonly #dependencyLock: boolean;

  constructor(
    address: ProviderAddress,
    what: string,
    builds: Readonly<Record<string, readonly string[] | undefined>>,
    dependencyLock = false,
  ) {
    this.#dependencyLock = dependencyLock;
    this.#builds = new Map(Object.entries(builds).flatMap(([host, hashes]) => (hashes ? [[host, hashes]] : [])));
    this.#what = what;
    this.#public = mirroredAs(address).length > 1;
  }

  fit(hashes: readonly string[]): boolean {
    return this.#builds.size === 0 || this.registryOf(hashes) !== undefined;
  }

  /** The registry under which these hashes are pinned. */
  registryOf(hashes: readonly string[]): string | undefined {
    const matches = (pinned: readonly string[]): boolean =>
      this.#dependencyLock ? hashes.some((hash) => pinned.includes(hash)) : compareHashes(hashes, pinned) === "match";
    return [...this.#builds].find(([, pinned]) => matches(pinned))?.[0];
  }

  /** For hashes that are known before a download or an unpacking: refuses only what cannot turn out to fit. */
  refuseMismatch(hashes: readonly string[], provenance: Provenance): void {
    const builds = [...this.#builds.values()];
    if (builds.every((pinned) => compareHashes(hashes, pinned) === "mismatch")) this.accept(hashes, provenance);
  }

  accept(hashes: readonly string[], provenance: Provenance): void {
    if (this.fit(hashes)) return;
    const { registry, label } = provenance;
    const own = this.#builds.get(registry);
    if (this.#dependencyLock && (own || !provenance.direct)) {
      throw new PlinthError(`${label} matches none of the hashes of ${this.#what} in .terraform.lock.hcl`, {
        detail: hashes.map((hash) => `found ${hash}`).join("\n"),
        hint: "It was not run. If the file lacks this platform's hashes, add them with: tofu providers lock",
      });
    }
    if (!own) throw new UnpinnedBuildError(this.#what, provenance, [...this.#builds.keys()]);
    if (compareHashes(hashes, own) === "unverifiable") {
      throw new PlinthError(
        `${label} cannot be checked: plinth.lock has only the hash of the archive of ${this.#what}`,
        {
          hint: "Run `plinth install` once from the registry or from a packed mirror, which adds the hash of its content.",
        },
      );
    }
    const cause = this.#public ? ` ${TWO_BUILDS} A mirror may have filed one under the other's name.` : "";
    throw new PlinthError(`${label} does not match the hashes of ${this.#what} in plinth.lock`, {
      detail: [...own.map((hash) => `pinned ${hash}`), ...hashes.map((hash) => `found  ${hash}`)].join("\n"),
      hint: `It was not run.${cause} If you trust this build, delete the package's entry from plinth.lock and run \`plinth install\`.`,
    });
  }
}
