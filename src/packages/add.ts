import { existsSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import { PlinthError } from "../model/diagnostic.ts";
import type { ProjectContext } from "../project/context.ts";
import { loadProject } from "../project/find-project.ts";
import { type BindingLanguage, editingProject } from "../project/lock-file.ts";
import { isPath, type PackageEntry, type TerraformModuleEntry } from "../project/package-entry.ts";
import { type ProjectSettings, parseProject, withoutPositions } from "../project/project-file.ts";
import { isTerraformProject } from "../project/terraform-folder.ts";
import { editYaml, saveYaml, type YamlEdit } from "../project/yaml-edit.ts";
import { compatibleWith, parseConstraint } from "../protocols/terraform/constraint.ts";
import { formatAddress, parseAddress, shortAddress } from "../protocols/terraform/provider-source.ts";
import { didYouMean } from "../util/suggest.ts";
import { type KindSources, recordKinds } from "./bindings/kubernetes-kinds.ts";
import { hasPackage, restoreBindings } from "./bindings/restore-bindings.ts";
import { preparePackage } from "./install.ts";
import type { InstalledPackage } from "./results.ts";

interface AddRequest extends KindSources {
  readonly package: string;
  readonly name?: string;
  readonly language?: BindingLanguage;
}

/** The entry to add under `packages`. Without `origin`, the package is built in or listed already. */
interface Listing {
  readonly name: string;
  readonly origin?: string | { readonly terraform: string } | { readonly pulumi: string } | { readonly module: string };
  readonly version?: string;
}

/** A provider's address has three parts only if the first is a host. */
const REGISTRY_MODULE = /^((?:[^/@]+[.:][^/@]+\/)?[\w-]+\/[\w-]+\/\w+(?:\/\/[^@]+)?)(?:@(.+))?$/;
const OTHER_MODULE = /^((?:\w+::|https?:\/\/|[\w.-]+@[\w.-]+:.*\/|github\.com\/|gitlab\.com\/|bitbucket\.org\/).*)$/;

const LANGUAGES: Readonly<Record<string, BindingLanguage>> = { plinth: "typescript", python: "python" };

/** The project file and the lock are written last, so a package that cannot be installed is not recorded. */
export async function add(context: ProjectContext, request: AddRequest, cwd: string): Promise<InstalledPackage> {
  if (isTerraformProject(context.project)) {
    const hint = "Name it in a required_providers or module block, and run: plinth install";
    throw new PlinthError("a Terraform configuration lists its own providers and modules", { hint });
  }
  const listing = await parseListing(context, request, cwd);
  if (request.fromCluster || request.crds?.length) {
    const { runtime } = context.project;
    if (!request.language && !LANGUAGES[runtime.name]) {
      const hint = "They are for TypeScript on Plinth's SDK, and for Python. Choose one with --language.";
      throw new PlinthError(`there are no bindings for the runtime ${runtime.name}`, { hint });
    }
    await recordKinds(
      { ...context, project: withoutPositions(withListing(context.project, listing)) },
      listing.name,
      request,
      cwd,
    );
  }
  const entry = withoutPositions(withListing(context.project, listing)).packages.get(listing.name);
  if (entry?.kind === "terraform-module") return addTerraformModule(context, listing, entry, request);
  return addListing(context, listing, request);
}

/** Its providers are listed too, so that a program can configure them. Under Pulumi's SDKs the name may be a plugin's. */
async function addTerraformModule(
  context: ProjectContext,
  listing: Listing,
  entry: TerraformModuleEntry,
  request: AddRequest,
): Promise<InstalledPackage> {
  const { installListedModules, surveyModule } = await import("./terraform/modules/listed.ts");
  const { version, unlisted } = await surveyModule(entry, context);
  const reloaded = async (): Promise<ProjectContext> => ({
    ...context,
    project: await loadProject(context.project.directory),
  });
  for (const { address, version } of unlisted) {
    const [current, name] = [await reloaded(), parseAddress(address).type];
    const isFree = name !== listing.name && !hasPackage(current.project, name);
    if (!isFree || !["plinth", "yaml"].includes(current.project.runtime.name)) continue;
    const added = await addListing(current, { name, origin: { terraform: address }, version }, request);
    context.notify({ severity: "info", message: `added ${name} ${added.version}, which the module requires` });
  }
  const versioned = { ...listing, version: entry.version ?? (version && compatibleWith(version)) };
  const current = await reloaded();
  await installListedModules({ ...current, project: withoutPositions(withListing(current.project, versioned)) }, false);
  return { ...(await addListing(current, versioned, request)), version };
}

async function addListing(context: ProjectContext, listing: Listing, request: AddRequest): Promise<InstalledPackage> {
  const { name } = listing;
  const project = withoutPositions(withListing(context.project, listing));
  if (listing.origin && hasPackage(context.project, name) && !context.project.packages.has(name)) {
    const hint = "To use both, add it under another name with --name.";
    context.notify({ severity: "warning", message: `this package takes the place of the built-in ${name}`, hint });
  }
  const language = request.language ?? LANGUAGES[project.runtime.name];
  const { found, summary, record } = await preparePackage(
    { ...context, project },
    name,
    "install",
    language ? [language] : [],
  );

  const { version } = found.identity;
  const entry = project.packages.get(name);
  const unversioned = typeof listing.origin === "object" && entry && !("version" in entry && entry.version);
  const chosen = unversioned && version ? (entry.kind === "terraform" ? compatibleWith(version) : version) : undefined;
  await editingProject(context.project.directory, async () => {
    const current = await loadProject(context.project.directory);
    const { file } = withListing(current, { ...listing, version: listing.version ?? chosen });
    if (file && file.text !== current.file?.text) await saveYaml(file);
  });
  await record();
  return summary;
}

async function parseListing(context: ProjectContext, request: AddRequest, cwd: string): Promise<Listing> {
  const text = request.package.trim();
  if (isPath(text)) {
    if (!existsSync(resolve(cwd, text))) throw new PlinthError(`there is no file or folder at ${text}`);
    const path = `./${relative(context.project.directory, resolve(cwd, text))}`.replace(/^\.\/(?=\.\.)/, "");
    return { name: request.name ?? (await nameAt(path, context)), origin: path };
  }
  const [, module, constraint] = REGISTRY_MODULE.exec(text) ?? OTHER_MODULE.exec(text) ?? [];
  if (module !== undefined) {
    const name = request.name ?? (await import("./terraform/modules/listed.ts")).usualModuleName(module);
    return { name, origin: { module }, version: constraint };
  }
  const [, subject = "", version] = /^([^@]*)(?:@(.*))?$/s.exec(text) ?? [];
  if (version?.trim() === "") throw new PlinthError(`${JSON.stringify(text)} has no version after its @`);
  if (subject.startsWith("pulumi:")) {
    const plugin = subject.slice("pulumi:".length);
    return { name: request.name ?? plugin, origin: { pulumi: plugin }, version };
  }
  if (subject.includes("/")) {
    const address = parseAddress(subject);
    parseConstraint(version);
    return { name: request.name ?? address.type, origin: { terraform: shortAddress(address) }, version };
  }
  const isKnown = hasPackage(context.project, subject);
  if (isKnown && version === undefined && (request.name ?? subject) === subject) return { name: subject };
  const forms = `Write hashicorp/${text} for a Terraform provider, pulumi:${text} for a Pulumi plugin, or ./PATH for a module.`;
  throw new PlinthError(`${JSON.stringify(text)} does not say where the package comes from`, {
    hint: [!isKnown && didYouMean(subject, context.project.packages.keys()), forms].filter(Boolean).join(" "),
  });
}

/** A module says its own name. Anything else is called after its file or folder. */
async function nameAt(path: string, context: ProjectContext): Promise<string> {
  const fallback = basename(resolve(context.project.directory, path)).replace(/^pulumi-resource-/, "");
  const probe = withListing({ ...context.project, packages: new Map() }, { name: "probe", origin: path });
  if (probe.packages.get("probe")?.kind !== "module") return fallback;
  await restoreBindings(context, "for-modules");
  const { definedPackageNames } = await import("../providers/module/load.ts");
  const [name, ...others] = new Set(
    await definedPackageNames(path, { directory: context.project.directory, environment: context.environment }),
  );
  if (name !== undefined && others.length === 0) return name;
  throw new PlinthError(`${path} exports ${name === undefined ? "no package" : "several packages"}`, {
    hint: name === undefined ? "Write: export default definePackage({ ... })" : "Choose one with --name.",
  });
}

/** The project as it would be with the listing. An entry that is there already keeps all but its version. */
function withListing(project: ProjectSettings, { name, origin, version }: Listing): ProjectSettings {
  const { file } = project;
  if (!origin || !file) return project;
  const path = ["packages", name];
  const value = typeof origin === "string" ? origin : { ...origin, ...(version !== undefined && { version }) };
  const edited = (edit: YamlEdit): ProjectSettings => parseProject(editYaml(file, [edit]));
  const fresh = (): ProjectSettings => edited({ path, value, flow: true });
  const listed = project.packages.get(name);
  if (!listed) return fresh();
  if (!hasOrigin(listed, origin, project.directory)) {
    throw new PlinthError(`the project already has another package named ${name}`, {
      source: listed.source,
      hint: "Remove that entry, or add this package under another name with --name.",
    });
  }
  if (version === undefined) return project;
  const packages = file.root.kind === "map" ? file.root.entries.get("packages")?.value : undefined;
  const isMap = packages?.kind === "map" && packages.entries.get(name)?.value.kind === "map";
  return isMap ? edited({ path: [...path, "version"], value: version }) : fresh();
}

function hasOrigin(entry: PackageEntry, origin: NonNullable<Listing["origin"]>, directory: string): boolean {
  if (entry.kind === "terraform-module") {
    if (typeof origin === "string") return resolve(directory, entry.address) === resolve(directory, origin);
    return "module" in origin && entry.address === origin.module;
  }
  if (typeof origin === "string")
    return "path" in entry && entry.path !== undefined && resolve(directory, entry.path) === resolve(directory, origin);
  if ("module" in origin) return false;
  if ("pulumi" in origin) return entry.kind === "pulumi" && entry.plugin === origin.pulumi;
  const full = (address: string): string => formatAddress(parseAddress(address));
  return entry.kind === "terraform" && full(entry.address) === full(origin.terraform);
}
