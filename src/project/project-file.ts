import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type YamlFile, yamlValue } from "../host/yaml-file.ts";
import { PlinthError, type SourcePosition } from "../model/diagnostic.ts";
import type { ValueMap } from "../model/value.ts";
import { didYouMean } from "../util/suggest.ts";
import { type ConfigSchema, readConfigSchema } from "./config-schema.ts";
import { Field } from "./fields.ts";
import { isValidName, NAME_RULE } from "./names.ts";
import { type PackageEntry, readPackages } from "./package-entry.ts";

/** What a project file says. An inline project has the same settings, and no file. */
export interface ProjectSettings {
  readonly name: string;
  /** Absolute. */
  readonly directory: string;
  readonly file?: YamlFile;
  /** For a folder of .tf files that has no project file: the one that is saved when its first stack is made. */
  readonly impliedFile?: YamlFile;
  readonly runtime: RuntimeSettings;
  /** As typed, relative to the project. */
  readonly main?: string;
  readonly packages: ReadonlyMap<string, PackageEntry>;
  readonly plugins: { readonly providers: readonly PluginEntry[]; readonly languages: readonly PluginEntry[] };
  readonly backendUrl?: string;
  readonly config: ConfigSchema;
  /** The folder of the stacks' config files, absolute. */
  readonly stackConfigDirectory: string;
  /** The config file of whichever stack is used, absolute, if the caller has named one. */
  readonly stackConfigFile?: string;
  readonly alwaysRefresh: boolean;
}

export interface RuntimeSettings {
  readonly name: string;
  /** Each runtime checks its own, with {@link checkRuntimeOptions}. */
  readonly options: ValueMap;
  readonly optionSources?: ReadonlyMap<string, SourcePosition>;
  readonly source?: SourcePosition;
}

export interface PluginEntry {
  readonly name: string;
  /** Absolute. */
  readonly path: string;
  readonly version?: string;
  readonly source: SourcePosition;
}

/** Where a folder has both kinds, plinth.yaml wins, so that a project can be tried beside its Pulumi.yaml. */
const FILE_STEMS = ["plinth", "Pulumi"];
const KEYS = ["name", "runtime", "main", "packages", "plugins", "backend", "config", "stackConfigDir", "options"];
const DESCRIPTIVE_KEYS = ["description", "author", "website", "license", "template", "requiredPulumiVersion"];
/** The YAML runtime reads these itself. */
const PROGRAM_KEYS = ["resources", "variables", "outputs", "components", "modules", "configuration", "pulumi"];

/** `STEM.yaml` or `STEM.yml`, whichever exists. */
export function findYamlFile(directory: string, stem: string): string | undefined {
  const [path, other] = ["yaml", "yml"].map((ending) => join(directory, `${stem}.${ending}`)).filter(existsSync);
  if (other === undefined) return path;
  throw new PlinthError(`both ${stem}.yaml and ${stem}.yml are in ${directory}`, { hint: "Remove one of them." });
}

/** The project file in `start`, or in the nearest folder above that has one. */
export function tryFindProjectFile(start: string): string | undefined {
  if (!statSync(start, { throwIfNoEntry: false })?.isDirectory()) throw new PlinthError(`${start} is not a folder`);
  for (let directory = resolve(start); ; directory = dirname(directory)) {
    for (const stem of FILE_STEMS) {
      const path = findYamlFile(directory, stem);
      if (path) return path;
    }
    if (dirname(directory) === directory) return undefined;
  }
}

export const isPulumiProject = ({ file }: ProjectSettings): boolean => basename(file?.path ?? "").startsWith("Pulumi.");

export function parseProject(file: YamlFile): ProjectSettings {
  const directory = dirname(file.path);
  return Field.read(file.root, (root) => {
    const runtime = readRuntime(root.get("runtime"));
    const isYaml = runtime.name === "yaml";
    root.only(
      [...KEYS, ...DESCRIPTIVE_KEYS, ...(isYaml ? [...PROGRAM_KEYS, "namespace", "version"] : [])],
      Object.fromEntries(PROGRAM_KEYS.map((key) => [key, "It belongs to a program with `runtime: yaml`."])),
    );
    const name = root.get("name").requiredText();
    if (name && !isValidName(name)) root.get("name").refuse("is not a project name", NAME_RULE);
    const plugins = root
      .get("plugins")
      .only(["providers", "languages"], { analyzers: "Give a policy pack to `preview` or `up` with --policy-pack." });
    const config = root.get("config");
    // Old Pulumi projects give the folder of their stack files as `config`.
    const configIsFolder = config.node?.kind === "scalar" && !root.get("stackConfigDir").node;
    return {
      name,
      directory,
      file,
      runtime,
      main: root.get("main").text(),
      packages: readPackages(root.get("packages"), directory),
      plugins: {
        providers: readPlugins(plugins.get("providers"), directory),
        languages: readPlugins(plugins.get("languages"), directory),
      },
      backendUrl: root.get("backend").only(["url"]).get("url").text(),
      config: configIsFolder ? new Map() : readConfigSchema(config, name, isYaml),
      stackConfigDirectory: resolve(directory, (configIsFolder ? config : root.get("stackConfigDir")).text() ?? "."),
      alwaysRefresh: root.get("options").only(["refresh"]).get("refresh").oneOf(["always"]) !== undefined,
    };
  });
}

/** For settings that no file holds, at whose lines messages must not point. */
export function withoutPositions(project: ProjectSettings): ProjectSettings {
  const entries = [...project.packages].map(([name, entry]) => [name, { ...entry, source: undefined }] as const);
  return { ...project, packages: new Map(entries) };
}

function readRuntime(field: Field): RuntimeSettings {
  const name = field.node?.kind === "map" ? field.only(["name", "options"]).get("name") : field;
  const text = field.node ? name.requiredText() : "plinth";
  if (!/^[\w-]*$/.test(text))
    name.refuse("is not the name of a runtime", "Use plinth, yaml, terraform, nodejs, python or go.");
  const options = field.get("options").entries();
  return {
    name: text,
    options: Object.fromEntries(options.flatMap(([key, { node }]) => (node ? [[key, yamlValue(node)]] : []))),
    optionSources: new Map(options.map(([key, { source }]) => [key, source])),
    source: field.source,
  };
}

function readPlugins(list: Field, directory: string): PluginEntry[] {
  return list.items().map((item) => ({
    name: item.only(["name", "path", "version"]).get("name").requiredText(),
    path: resolve(directory, item.get("path").requiredText()),
    version: item.get("version").text(),
    source: item.source,
  }));
}

/** Refuses the entries of `runtime.options` that are not among `known`. */
export function checkRuntimeOptions(runtime: RuntimeSettings, known: readonly string[]): void {
  const others = Object.keys(runtime.options).filter((option) => !known.includes(option));
  if (others.length === 0) return;
  throw new PlinthError(
    others.map((option) => ({
      severity: "error",
      message: `the ${runtime.name} runtime has no option \`${option}\``,
      hint: didYouMean(option, known) ?? (known.length > 0 ? `Its options are: ${known.join(", ")}.` : "Remove it."),
      source: runtime.optionSources?.get(option),
    })),
  );
}
