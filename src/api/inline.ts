import { join, resolve } from "node:path";
import { parseYaml } from "../host/yaml-file.ts";
import { PlinthError } from "../model/diagnostic.ts";
import { isValidName, NAME_RULE } from "../project/names.ts";
import { type ProjectSettings, parseProject, withoutPositions } from "../project/project-file.ts";
import { isPackage, type Package } from "../sdk/package/erased.ts";
import { checkOptions, OPTION_NAMES } from "../stack/check-options.ts";
import type { InlineOptions } from "../stack/options.ts";
import { type Substitutes, Workspace } from "../stack/workspace.ts";

export function inlineWorkspace(options: InlineOptions, substitutes: Substitutes = {}): Workspace {
  checkOptions(options, OPTION_NAMES.inline);
  const { name, program, config = {}, packages = [] } = options;
  if (!isValidName(name)) throw new PlinthError(`${JSON.stringify(name)} is not a project name`, { hint: NAME_RULE });
  if (typeof program !== "function") throw new PlinthError("`program` must be a function");

  const entries = Object.entries(packages);
  const listed = entries.filter(([, entry]) => !isPackage(entry));
  if (Array.isArray(packages) && listed.length > 0)
    throw new PlinthError("a list of `packages` may hold only results of definePackage");
  const defined = entries.flatMap(([key, entry]) => {
    if (!isPackage(entry)) return [];
    if (Array.isArray(packages) || key === entry.name) return [entry];
    throw new PlinthError(`the package "${entry.name}" is listed under the name "${key}"`);
  });

  return new Workspace(settingsOf(name, resolve(options.directory ?? "."), Object.fromEntries(listed)), options, {
    config,
    program: async () => (await import("../sdk/program.ts")).inlineProgram(program),
    packages: definedPackages(defined),
    ...substitutes,
  });
}

export function definedPackages(packages: readonly Package[]): NonNullable<Substitutes["packages"]> {
  return async (name, { project: { directory }, environment }) => {
    const defined = packages.find((candidate) => candidate.name === name);
    if (!defined) return undefined;
    return (await import("../providers/module/package.ts")).packageFromDefinition(defined, { directory, environment });
  };
}

/** The reader of project files checks the entries, so that both mean the same. Its positions point at no real file. */
function settingsOf(name: string, directory: string, packages: object): ProjectSettings {
  try {
    const settings = parseProject(parseYaml(JSON.stringify({ name, packages }), join(directory, "plinth.yaml")));
    return { ...withoutPositions(settings), file: undefined };
  } catch (error) {
    if (!(error instanceof PlinthError)) throw error;
    throw new PlinthError(error.diagnostics.map((diagnostic) => ({ ...diagnostic, source: undefined })));
  }
}
