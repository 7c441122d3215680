// Where a project's bindings go, and whether they are up to date.
import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { BindingOptions, GeneratedFile } from "../../codegen/layout.ts";
import { snakeCase } from "../../codegen/names.ts";
import { readTextIfPresent } from "../../host/files.ts";
import { plinthVersion } from "../../host/installation.ts";
import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import type { ProviderPackage } from "../../model/provider.ts";
import type { PackageSchema } from "../../model/schema.ts";
import type { BindingLanguage, LockedProvider } from "../../project/lock-file.ts";
import type { ProjectSettings } from "../../project/project-file.ts";
import { GeneratedFolder } from "./generated-folder.ts";
import { kindsFile, withKindsIn } from "./kubernetes-kinds.ts";
import { addSubpathImports, BINDINGS_FOLDER, removeSubpathImports } from "./subpath-imports.ts";

type Generator = (schema: PackageSchema, options: BindingOptions) => Iterable<GeneratedFile>;

const GENERATORS: Record<BindingLanguage, () => Promise<Generator>> = {
  typescript: async () => (await import("../../codegen/typescript/index.ts")).typescriptBindings,
  python: async () => (await import("../../codegen/python/index.ts")).pythonBindings,
};

/** The bindings of one package in one language. */
export class Bindings {
  readonly language: BindingLanguage;
  /** What a program imports: `#aws` or `plinth_aws`. */
  readonly module: string;
  readonly folder: GeneratedFolder;
  readonly #project: ProjectSettings;
  readonly #name: string;
  readonly #home: string;

  constructor(project: ProjectSettings, name: string, language: BindingLanguage) {
    const program = entryFolder(project);
    const isPython = language === "python";
    this.language = language;
    this.module = isPython ? `plinth_${snakeCase(name)}` : `#${name}`;
    this.#project = project;
    this.#name = name;
    this.#home = isPython || existsSync(join(program, "package.json")) ? program : project.directory;
    this.folder = new GeneratedFolder(join(this.#home, isPython ? this.module : `${BINDINGS_FOLDER}/${name}`));
  }

  /** Whether they were made for the package as it is listed and pinned now. This starts nothing. */
  async areCurrent(pin: LockedProvider | undefined): Promise<boolean> {
    return (await this.folder.stamp()) === (await this.#stamp(pin));
  }

  async write(schema: PackageSchema, options: BindingOptions, pin: LockedProvider | undefined): Promise<void> {
    const generate = await GENERATORS[this.language]();
    const [kinds, stamp] = [kindsFile(this.#project, this.#name), await this.#stamp(pin)];
    // Like `KubernetesObject`, a kind's class states its kind and marks a Secret's data, for while no provider is asked.
    const files = kinds
      ? generate(await withKindsIn(kinds, schema), { fillsInForPlugin: true })
      : generate(schema, options);
    await this.link();
    await this.folder.write(files, stamp);
  }

  /** Makes them importable. */
  async link(): Promise<void> {
    if (this.language === "typescript") await addSubpathImports(this.#home, this.#name);
  }

  async remove(): Promise<void> {
    await this.folder.remove();
    if (this.language === "typescript") await removeSubpathImports(this.#home, this.#name);
  }

  async #stamp(pin: LockedProvider | undefined): Promise<string> {
    const entry = { ...this.#project.packages.get(this.#name), source: undefined };
    const file = kindsFile(this.#project, this.#name);
    const kinds = file && (await readTextIfPresent(file));
    const digest = kinds ? [createHash("sha256").update(kinds).digest("hex")] : [];
    return JSON.stringify([plinthVersion(), pin ? [pin.source, pin.version] : entry, ...digest]);
  }
}

function entryFolder({ directory, main = "." }: ProjectSettings): string {
  const path = resolve(directory, main);
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? path : dirname(path);
}

/** Writes each of `all` from the package's schema. If it has none, that is a warning, and the result is false. */
export async function generateBindings(
  all: readonly Bindings[],
  found: ProviderPackage,
  pin: LockedProvider | undefined,
  notify: (notice: Diagnostic) => void,
): Promise<boolean> {
  if (all.length === 0) return true;
  const { name, implementation } = found.identity;
  notify({ severity: "info", message: `generating the bindings of ${name}` });
  const provider = found.instantiate(notify);
  const schema = await provider.schema().finally(() => provider.close());
  if (!schema) {
    notify({ severity: "warning", message: `the package ${name} has no schema, so it gets no bindings` });
    return false;
  }
  if (schema.name !== name) {
    throw new PlinthError(`the package that is listed as ${name} calls itself ${schema.name}`, {
      hint: `Its types carry that name, so list it as ${schema.name}.`,
    });
  }
  for (const bindings of all) await bindings.write(schema, { fillsInForPlugin: implementation === "pulumi" }, pin);
  return true;
}
