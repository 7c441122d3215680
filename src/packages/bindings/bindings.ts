// Where a project's bindings go, and whether they are up to date.
import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { BindingOptions, GeneratedFile } from "../../codegen/layout.ts";
import { snakeCase } from "../../codegen/names.ts";
import { plinthVersion } from "../../host/installation.ts";
import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import type { ProviderPackage } from "../../model/provider.ts";
import type { PackageSchema } from "../../model/schema.ts";
import type { BindingLanguage, LockedProvider } from "../../project/lock-file.ts";
import type { ProjectSettings } from "../../project/project-file.ts";
import { GeneratedFolder } from "./generated-folder.ts";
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
    return (await this.folder.stamp()) === this.#stamp(pin);
  }

  async write(schema: PackageSchema, options: BindingOptions, pin: LockedProvider | undefined): Promise<void> {
    const generate = await GENERATORS[this.language]();
    await this.link();
    await this.folder.write(generate(schema, options), this.#stamp(pin));
  }

  /** Makes them importable. */
  async link(): Promise<void> {
    if (this.language === "typescript") await addSubpathImports(this.#home, this.#name);
  }

  async remove(): Promise<void> {
    await this.folder.remove();
    if (this.language === "typescript") await removeSubpathImports(this.#home, this.#name);
  }

  #stamp(pin: LockedProvider | undefined): string {
    const entry = { ...this.#project.packages.get(this.#name), source: undefined };
    return JSON.stringify([plinthVersion(), pin ? [pin.source, pin.version] : entry]);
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
