import { stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { GitHost } from "../../host/git.ts";
import { runCommand } from "../../host/run-command.ts";
import { parseYaml, readYamlFile, type YamlFile } from "../../host/yaml-file.ts";
import { Abandoned, PlinthError } from "../../model/diagnostic.ts";
import type { Program } from "../../model/monitor.ts";
import { analyse } from "./check/analysis.ts";
import { Loader } from "./load/loader.ts";
import { Problems } from "./problems.ts";
import { runBody } from "./run/body.ts";
import { bindConfig } from "./run/inputs.ts";
import { YamlRun } from "./run/scope.ts";
import type { Body } from "./syntax/tree.ts";

export interface YamlProject extends GitHost {
  readonly name: string;
  readonly directory: string;
  readonly file: YamlFile;
  /** The program's folder, relative to the project's. */
  readonly main?: string;
  /** A shell command that prints the program. */
  readonly compiler?: string;
  /** Check the program, whatever the config, and declare nothing. */
  readonly validateOnly?: boolean;
}

const MAIN_FILES = ["Main.json", "Main.yaml"];
const SECTIONS = ["variables", "resources", "modules", "components", "outputs"];

/** Reads the program and its modules. What is wrong with them is reported before its first resource is declared. */
export async function yamlProgram(project: YamlProject): Promise<Program> {
  const loader = new Loader(project);
  const directory = resolve(project.directory, project.main ?? ".");
  const bodies = await loadProgram(project, directory, loader);
  const [body] = bodies;

  return async (monitor, signal) => {
    const problems = new Problems(loader.problems);
    const values = bindConfig(body, monitor.run, project.validateOnly ? new Problems() : problems);
    const analysis = await analyse(bodies, { monitor, problems, config: new Set(values.keys()) });
    problems.throwIfAny(loader.snippets);
    if (project.validateOnly) return;
    const run = new YamlRun({
      monitor,
      analysis,
      snippets: loader.snippets,
      signal,
      rootDirectory: project.directory,
    });
    const parent = monitor.run.stackUrn;
    const { ok } = await runBody({ run, body, parent, prefix: "", slots: new Map(), waitsFor: [], values });
    if (!ok) throw new Abandoned();
  };
}

/** The program, and then its components. */
async function loadProgram(project: YamlProject, directory: string, loader: Loader): Promise<[Body, ...Body[]]> {
  const file = await programFile(project, directory);
  const { root } = project.file;
  const stray = SECTIONS.map((key) => (root.kind === "map" ? root.entries.get(key) : undefined)).find(Boolean);
  if (file !== project.file && stray) {
    throw new PlinthError(`\`${stray.key.text}\` would be ignored, because the program is in ${file.path}`, {
      source: stray.key.source,
      hint: "Keep the program in one place.",
    });
  }
  const shared = file === project.file || file.path.endsWith("Pulumi.yaml");
  const { body, components } = loader.parse(file, { kind: "program", directory, shared });
  const bodies: [Body, ...Body[]] = [body, ...loader.components(project.name, [components], body).values()];
  await loader.link(bodies);
  return bodies;
}

async function programFile(project: YamlProject, directory: string): Promise<YamlFile> {
  const source = { file: project.file.path };
  if (!(await stat(directory).catch(() => undefined))?.isDirectory())
    throw new PlinthError("`main` must name a folder that holds Main.yaml", { source });
  if (project.compiler !== undefined) {
    const { ok, stdout, stderr } = await runCommand("/bin/sh", ["-c", project.compiler], { ...project, directory });
    if (!ok) throw new PlinthError("the `compiler` command failed", { detail: stderr.trim(), source });
    return parseYaml(stdout, join(directory, "<compiler output>"));
  }
  const isOwnFolder = directory === project.directory;
  for (const name of isOwnFolder ? MAIN_FILES : [...MAIN_FILES, "Pulumi.yaml"]) {
    const file = await readYamlFile(join(directory, name));
    if (file) return file;
  }
  if (isOwnFolder) return project.file;
  throw new PlinthError(`there is no Main.yaml in ${directory}`, { source });
}
