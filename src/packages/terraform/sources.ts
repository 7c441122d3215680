import { resolve } from "node:path";
import { type Environment, plinthHome } from "../../host/installation.ts";
import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import { PLATFORM, type ProviderAddress, shortAddress } from "./address.ts";
import { newestFirst, parseConstraint } from "./constraint.ts";
import { type LocalPackage, mirrorFolders, packagesIn } from "./mirror.ts";
import type { Registry } from "./registry.ts";
import { ProviderStore } from "./store.ts";

export interface InstallContext {
  readonly environment: Environment;
  /** Where relative paths in the environment start. */
  readonly directory: string;
  readonly notify: (notice: Diagnostic) => void;
  readonly signal?: AbortSignal;
}

/** The places that one provider can come from. */
export class Sources {
  readonly address: ProviderAddress;
  readonly context: InstallContext;
  readonly store: ProviderStore;
  #registry: Promise<Registry> | undefined;

  constructor(address: ProviderAddress, context: InstallContext) {
    this.address = address;
    this.context = context;
    this.store = new ProviderStore(plinthHome(context.environment));
  }

  async mirrored(): Promise<LocalPackage[]> {
    return packagesIn(await mirrorFolders(this.context.environment, this.context.directory), this.address);
  }

  async cached(): Promise<LocalPackage[]> {
    const folder = this.context.environment.TF_PLUGIN_CACHE_DIR;
    const packages = folder ? await packagesIn([resolve(this.context.directory, folder)], this.address) : [];
    return packages.filter(({ packed, platform }) => !packed && platform === PLATFORM);
  }

  /** Fails if `wanted` may not be looked for there. As in Terraform, a mirror that has a provider stands in for its registry. */
  async registry(wanted: string): Promise<Registry> {
    const { environment, signal } = this.context;
    const mirrored = await this.mirrored();
    if (mirrored.length > 0) {
      const held = newestFirst(mirrored.map(({ version }) => version)).flatMap((version) =>
        mirrored.filter((each) => each.version === version).map(({ platform }) => `${version} for ${platform}`),
      );
      throw new PlinthError(`no mirror in PLINTH_PROVIDER_MIRROR holds ${wanted} for ${PLATFORM}`, {
        hint: `They hold ${abridge(held)}. Add it to one, or unset the variable to use the registry.`,
      });
    }
    if (this.offline) {
      throw new PlinthError(`${wanted} is not on this machine, and PLINTH_PROVIDER_REGISTRY is "off"`, {
        hint: "Put it in a folder that PLINTH_PROVIDER_MIRROR lists.",
      });
    }
    this.#registry ??= import("./registry.ts").then(
      ({ Registry }) => new Registry(this.address, { environment, signal }),
    );
    return this.#registry;
  }

  /** The newest allowed version in the first source that has one. `upgrade` looks past Terraform's cache. */
  async chooseVersion(constraint: string | undefined, upgrade: boolean): Promise<string> {
    const allows = parseConstraint(constraint);
    const wanted = `${shortAddress(this.address)}${constraint ? ` ${constraint}` : ""}`;
    for (const packages of [await this.mirrored(), upgrade && !this.offline ? [] : await this.cached()]) {
      const versions = packages.filter(({ platform }) => platform === PLATFORM).map(({ version }) => version);
      const local = newestFirst(versions).find(allows);
      if (local !== undefined) return local;
    }
    const { versions, warnings } = await (await this.registry(wanted)).versions();
    for (const warning of warnings)
      this.context.notify({ severity: "warning", message: `the registry says of ${wanted}: ${warning}` });
    const sorted = newestFirst(versions);
    const version = sorted.find(allows);
    if (version !== undefined) return version;
    throw new PlinthError(`the registry has no release of ${wanted}`, {
      hint: sorted.length > 0 ? `It has ${abridge(sorted)}.` : undefined,
    });
  }

  get offline(): boolean {
    return this.context.environment.PLINTH_PROVIDER_REGISTRY === "off";
  }
}

function abridge(items: readonly string[]): string {
  const unique = [...new Set(items)];
  return unique.slice(0, 8).join(", ") + (unique.length > 8 ? ` and ${unique.length - 8} more` : "");
}
