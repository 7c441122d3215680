import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { readTextIfPresent, writeAtomically } from "../../../host/files.ts";
import { tryParseJson } from "../../../model/json-text.ts";
import type { ProjectContext } from "../../../project/context.ts";
import type { LockedTerraformModule } from "../../../project/lock-file.ts";
import { parseModuleConstraint } from "../../../protocols/terraform/constraint.ts";
import { DEFAULT_HOST } from "../../../protocols/terraform/provider-source.ts";
import type { InstalledModule, ModuleRequest } from "../../../runtimes/terraform/config/index.ts";
import {
  parseRemoteSource,
  type RegistrySource,
  type RemoteSource,
  versionNeedsRegistry,
} from "../../../runtimes/terraform/config/module-source.ts";
import { Limiter } from "../../../util/limiter.ts";
import { type Download, download, downloadLocation, folderIn } from "./download.ts";
import { type InitializedModules, initializedModules } from "./initialized.ts";
import { ModuleRegistry, plainVersion } from "./registry.ts";

const PARALLEL_DOWNLOADS = 8;

const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16);

/** Installs the modules of one configuration. It writes nothing in the project. */
export class RemoteModules {
  /** What plinth.lock should pin for the modules that were asked for. */
  readonly pins = new Map<string, LockedTerraformModule>();
  readonly #context: ProjectContext;
  readonly #locked: ReadonlyMap<string, LockedTerraformModule>;
  readonly #downloads = new Map<string, Promise<Download>>();
  readonly #limiter = new Limiter(PARALLEL_DOWNLOADS);
  #initialized: Promise<InitializedModules> | undefined;

  constructor(context: ProjectContext, locked: ReadonlyMap<string, LockedTerraformModule>) {
    this.#context = context;
    this.#locked = locked;
  }

  async install(request: ModuleRequest): Promise<InstalledModule> {
    const { constraint } = request;
    parseModuleConstraint(constraint);
    this.#initialized ??= initializedModules(this.#context);
    const present = (await this.#initialized)(request);
    if (present) return this.#keep(request, present);

    const source = parseRemoteSource(request.source);
    if (constraint !== undefined && source.kind !== "registry") throw versionNeedsRegistry();
    const key = pinKey(source, constraint);
    const downloading = this.#downloads.get(key) ?? this.#limiter.run(() => this.#download(source, constraint, key));
    this.#downloads.set(key, downloading);
    const { packageDirectory, folder, pin } = await downloading;
    this.pins.set(key, pin);
    const directory = await folderIn(packageDirectory, join(folder, source.folder));
    return { directory, packageDirectory, version: pin.version && plainVersion(pin.version) };
  }

  /** The version that `init` chose is pinned too, so that a clone which has no .terraform gets the same. */
  #keep({ source, constraint }: ModuleRequest, present: InstalledModule): InstalledModule {
    const { version } = present;
    const key = tryPinKey(source, constraint);
    const locked = key === undefined ? undefined : this.#locked.get(key);
    const pin = version === undefined || plainVersion(locked?.version ?? "") === version ? locked : { version };
    if (key !== undefined && pin) this.pins.set(key, pin);
    return present;
  }

  #download(source: RemoteSource, constraint: string | undefined, key: string): Promise<Download> {
    const pin = this.#locked.get(key);
    return source.kind === "registry"
      ? this.#fromRegistry(source, constraint, pin)
      : download(source, pin, this.#context);
  }

  /** A location may hold a token or expire, so what is remembered is where its files went. */
  async #fromRegistry(
    source: RegistrySource,
    constraint: string | undefined,
    pin: LockedTerraformModule | undefined,
  ): Promise<Download> {
    const context = this.#context;
    let opened: ModuleRegistry | undefined;
    const registry = (): ModuleRegistry => {
      opened ??= new ModuleRegistry(source, { ...context, directory: context.project.directory });
      return opened;
    };
    const version = pin?.version ?? (await registry().chooseVersion(constraint));
    const note = join(
      context.home,
      "modules",
      "registry",
      `${digest(`${source.host}/${source.name} ${version}`)}.json`,
    );
    const known = tryParseJson<Download>((await readTextIfPresent(note)) ?? "");
    if (known && existsSync(known.packageDirectory) && agrees(known.pin, pin)) return known;

    const found = await downloadLocation(await registry().location(version), pin, context);
    const result = { ...found, pin: { version, ...found.pin } };
    await mkdir(dirname(note), { recursive: true });
    await writeAtomically(note, JSON.stringify(result), { durable: false });
    context.notify({ severity: "info", message: `installed the module ${source.name} ${plainVersion(version)}` });
    return result;
  }
}

function agrees(found: LockedTerraformModule, pin: LockedTerraformModule | undefined): boolean {
  return (pin?.commit ?? found.commit) === found.commit && (pin?.sha256 ?? found.sha256) === found.sha256;
}

/** It has no password, and only a digest of a URL's parameters, which may hold a token. */
function pinKey(source: RemoteSource, constraint: string | undefined): string {
  if (source.kind === "registry")
    return `${source.host === DEFAULT_HOST ? "" : `${source.host}/`}${source.name} ${constraint ?? ""}`.trimEnd();
  const url = source.url.replace(/^(https?:\/\/)[^/]*@/, "$1").replace(/\?.*/s, (search) => `?${digest(search)}`);
  return source.kind === "git" ? `git::${url} ${source.ref ?? "HEAD"}` : url;
}

/** `init` knows kinds of source that Plinth does not. */
function tryPinKey(source: string, constraint: string | undefined): string | undefined {
  try {
    return pinKey(parseRemoteSource(source), constraint);
  } catch {
    return undefined;
  }
}
