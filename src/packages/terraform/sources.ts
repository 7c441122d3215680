import { resolve } from "node:path";
import { type Environment, plinthHome } from "../../host/installation.ts";
import { requireSupportedPlatform } from "../../host/platform.ts";
import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import { isVersion, newestFirst, parseConstraint } from "../../protocols/terraform/constraint.ts";
import { type ProviderAddress, shortAddress } from "../../protocols/terraform/provider-source.ts";
import { mirroredAs, PLATFORM } from "./address.ts";
import {
  type CliConfig,
  type InstallationMethod,
  impliedMirrors,
  matchesAny,
  methodServes,
  readCliConfig,
} from "./cli-config.ts";
import { type LocalPackage, mirrorFolders, packagesIn } from "./mirror.ts";
import { NotPublishedError, type Remote } from "./remote.ts";
import { ProviderStore } from "./store.ts";

export interface InstallContext {
  readonly environment: Environment;
  /** Where relative paths in the environment start. */
  readonly directory: string;
  readonly notify: (notice: Diagnostic) => void;
  /** The folder in which `tofu init` has put this configuration's providers. It is used like a cache. */
  readonly initialized?: string;
  readonly signal?: AbortSignal;
}

interface Mirrored {
  readonly packages: LocalPackage[];
  /** Set if these mirrors stand in for everything on the network. */
  readonly exclusive?: { readonly where: string; readonly wayOut: string };
}

/** The places that one provider can come from. */
export class Sources {
  readonly address: ProviderAddress;
  readonly context: InstallContext;
  readonly store: ProviderStore;
  #config: Promise<CliConfig> | undefined;
  #remotes: Promise<Remote[]> | undefined;

  constructor(address: ProviderAddress, context: InstallContext) {
    requireSupportedPlatform();
    this.address = address;
    this.context = context;
    this.store = new ProviderStore(plinthHome(context.environment));
  }

  get offline(): boolean {
    return this.context.environment.PLINTH_PROVIDER_REGISTRY === "off";
  }

  /** What the filesystem mirrors hold. */
  async mirrored(): Promise<LocalPackage[]> {
    return (await this.#mirrored()).packages;
  }

  async cached(): Promise<LocalPackage[]> {
    const { pluginCache } = await this.#cliConfig();
    const folders = [this.context.initialized, pluginCache].filter((folder) => folder !== undefined);
    const packages = await packagesIn(folders, this.address);
    return packages.filter(({ packed, platform }) => !packed && platform === PLATFORM);
  }

  /** The network mirrors and the registry that may be asked, in order. */
  remotes(): Promise<Remote[]> {
    this.#remotes ??= this.#openRemotes();
    return this.#remotes;
  }

  /** The newest allowed version in all the sources. What a cache happens to hold says nothing about what there is. */
  async chooseVersion(constraint: string | undefined): Promise<string> {
    const allows = parseConstraint(constraint);
    const wanted = `${shortAddress(this.address)}${constraint ? ` ${constraint}` : ""}`;
    const mirrored = versionsOf(await this.mirrored());
    const exact = constraint?.replace(/^\s*=?\s*/, "").trim() ?? "";
    if (isVersion(exact) && (mirrored.includes(exact) || versionsOf(await this.cached()).includes(exact))) return exact;

    const remotes = await this.remotes();
    if (remotes.length === 0) {
      // With the registry turned off, a cache is all that there is to choose from.
      const version =
        newestFirst(mirrored).find(allows) ??
        (this.offline ? newestFirst(versionsOf(await this.cached())).find(allows) : undefined);
      if (version === undefined) throw await this.unavailable(wanted);
      return version;
    }
    const sorted = newestFirst([...mirrored, ...(await this.#published(remotes, wanted, mirrored.length > 0))]);
    const version = sorted.find(allows);
    if (version !== undefined) return version;
    const places = remotes.map(({ label }) => label);
    throw new PlinthError(`${places.join(" and ")} ${places.length > 1 ? "have" : "has"} no release of ${wanted}`, {
      hint: sorted.length > 0 ? `It has ${abridge(sorted)}.` : undefined,
    });
  }

  /** Why `wanted`, which is not on this machine, cannot be looked for on the network. */
  async unavailable(wanted: string): Promise<PlinthError> {
    const { packages, exclusive } = await this.#mirrored();
    const held = newestFirst(packages.map(({ version }) => version)).flatMap((version) =>
      packages.filter((each) => each.version === version).map(({ platform }) => `${version} for ${platform}`),
    );
    const holding = held.length > 0 ? `They hold ${abridge(held)}. ` : "";
    if (exclusive) {
      return new PlinthError(`no mirror in ${exclusive.where} holds ${wanted} for ${PLATFORM}`, {
        hint: `${holding}Add it to one, or ${exclusive.wayOut} to use the registry.`,
      });
    }
    if (this.offline) {
      return new PlinthError(`${wanted} is not on this machine, and PLINTH_PROVIDER_REGISTRY is "off"`, {
        hint: "Put it in a folder that PLINTH_PROVIDER_MIRROR lists.",
      });
    }
    const oci = (await this.#methods())?.find(({ kind }) => kind === "oci_mirror");
    if (oci) {
      const hint = `Add a network_mirror or a filesystem_mirror that has ${wanted}.`;
      return new PlinthError("oci_mirror is not supported", { source: oci.source, hint });
    }
    return new PlinthError(`no method of provider_installation has ${wanted} for ${PLATFORM}`, {
      source: (await this.#cliConfig()).installation?.source,
      hint: `${holding}Add it to a mirror, or allow it in a \`direct\` block.`,
    });
  }

  async #published(remotes: readonly Remote[], wanted: string, mirrored: boolean): Promise<string[]> {
    const all: string[] = [];
    const absences: Diagnostic[] = [];
    for (const remote of remotes) {
      try {
        const { versions, warnings } = await remote.versions();
        all.push(...versions);
        for (const warning of warnings) this.#warn(`${remote.label} says of ${wanted}: ${warning}`);
      } catch (error) {
        if (!(error instanceof NotPublishedError)) throw error;
        absences.push(...error.diagnostics);
      }
    }
    if (all.length === 0 && absences.length > 0 && !mirrored) throw new PlinthError(absences);
    return all;
  }

  /** As with Terraform's implied mirrors, one of Plinth's own that has a provider stands in for every other source. */
  async #mirrored(): Promise<Mirrored> {
    const { environment, directory } = this.context;
    const own = await packagesIn(await mirrorFolders(environment, directory), this.address);
    if (own.length > 0)
      return { packages: own, exclusive: { where: "PLINTH_PROVIDER_MIRROR", wayOut: "unset the variable" } };
    const mirrors = (await this.#methods())?.filter(({ kind }) => kind === "filesystem_mirror");
    const folders =
      mirrors?.map(({ location }) => resolve(directory, location)) ?? impliedMirrors(environment, directory);
    const packages = await packagesIn(folders, this.address);
    const implied = mirrors ? undefined : packages.find(({ registry }) => registry === this.address.host);
    const where = folders.find((folder) => implied?.path.startsWith(`${folder}/`));
    return { packages, exclusive: where ? { where, wayOut: "remove the provider from there" } : undefined };
  }

  async #openRemotes(): Promise<Remote[]> {
    if (this.offline || (await this.#mirrored()).exclusive) return [];
    const [{ Registry }, { NetworkMirror }] = await Promise.all([
      import("./registry.ts"),
      import("./network-mirror.ts"),
    ]);
    const methods = await this.#methods();
    if (!methods) return [new Registry(this.address, this.context)];
    return methods.flatMap((method): Remote[] => {
      if (method.kind === "direct") return [new Registry(this.address, this.context)];
      return method.kind === "network_mirror" ? [new NetworkMirror(this.address, method, this.context)] : [];
    });
  }

  /** Those of `provider_installation` that are for this provider, or `undefined` if there is no such block. */
  async #methods(): Promise<InstallationMethod[] | undefined> {
    return (await this.#cliConfig()).installation?.methods.filter((method) => methodServes(method, this.address));
  }

  #cliConfig(): Promise<CliConfig> {
    this.#config ??= readCliConfig(this.context.environment, this.context.directory).then((config) => {
      if (mirroredAs(this.address).some((each) => matchesAny(config.overridden, each)))
        this.#warn(`dev_overrides is not supported, so ${shortAddress(this.address)} is installed as usual`);
      return config;
    });
    return this.#config;
  }

  #warn(message: string): void {
    this.context.notify({ severity: "warning", message });
  }
}

const versionsOf = (packages: readonly LocalPackage[]): string[] =>
  packages.filter(({ platform }) => platform === PLATFORM).map(({ version }) => version);

function abridge(items: readonly string[]): string {
  const unique = [...new Set(items)];
  return unique.slice(0, 8).join(", ") + (unique.length > 8 ? ` and ${unique.length - 8} more` : "");
}
