// What `pulumi install` and `pulumi plugin` do beyond Plinth's own commands.
import { existsSync } from "node:fs";
import { lstat, readdir, rm, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import semver from "semver";
import type { Environment } from "../../host/installation.ts";
import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import { type CachedPlugin, downloadFolder, listCachedPlugins } from "../../packages/pulumi/cache.ts";
import { findPlugin, type WantedPlugin } from "../../packages/pulumi/find.ts";
import { isInProject, loadProject } from "../../project/find-project.ts";
import type { ProjectSettings } from "../../project/project-file.ts";
import { runTool } from "../../runtimes/hosting/child.ts";
import { entryPointOf, folderHolding } from "../../runtimes/hosting/project.ts";

/** Runs the language's own package manager, and gives what it printed. */
export async function installDependencies(cwd: string, environment: Environment): Promise<string[]> {
  const project = await loadProject(cwd);
  const { directory } = await entryPointOf(project);
  const { virtualenv } = project.runtime.options;
  const uv = typeof virtualenv === "string" ? { UV_PROJECT_ENVIRONMENT: resolve(project.directory, virtualenv) } : {};
  const printed: string[] = [];
  for (const [command = "", ...args] of installCommands(project, directory)) {
    const failure = (): { message: string } => ({ message: `\`${[command, ...args].join(" ")}\` failed` });
    printed.push(await runTool({ command, args, environment: { ...environment, ...uv } }, { directory }, failure));
  }
  return printed;
}

function installCommands({ runtime: { name, options }, directory }: ProjectSettings, folder: string): string[][] {
  const has = (file: string): boolean => folderHolding(file, folder) !== undefined;
  const choose = (option: unknown, lockFiles: Record<string, string>): string | undefined =>
    typeof option === "string" && option !== "auto"
      ? option
      : Object.entries(lockFiles).find(([, file]) => has(file))?.[0];
  if (name === "go") return has("go.mod") ? [["go", "mod", "download"]] : [];
  if (name === "nodejs") {
    const manager = choose(options.packagemanager, { yarn: "yarn.lock", pnpm: "pnpm-lock.yaml", bun: "bun.lock" });
    return has("package.json") ? [[manager ?? "npm", "install"]] : [];
  }
  if (name !== "python") return [];
  const toolchain = choose(options.toolchain, { uv: "uv.lock", poetry: "poetry.lock" });
  if (toolchain === "uv") return [["uv", "sync"]];
  if (toolchain === "poetry") return [["poetry", "install"]];
  const virtualenv = typeof options.virtualenv === "string" ? resolve(directory, options.virtualenv) : undefined;
  const python = virtualenv ? join(virtualenv, "bin", "python") : "python3";
  const requirements = join(folderHolding("requirements.txt", folder) ?? folder, "requirements.txt");
  return [
    ...(virtualenv && !existsSync(python) ? [["python3", "-m", "venv", virtualenv]] : []),
    ...(existsSync(requirements) ? [[python, "-m", "pip", "install", "-r", requirements]] : []),
  ];
}

export async function installPlugin(
  wanted: WantedPlugin,
  cwd: string,
  environment: Environment,
  log: (notice: Diagnostic) => void,
): Promise<void> {
  const project = isInProject(cwd) ? await loadProject(cwd) : undefined;
  const kind = project?.packages.get(wanted.name)?.kind;
  if (kind !== undefined && kind !== "pulumi")
    return log({
      severity: "info",
      message: `the project file says what serves ${wanted.name}, so no plugin is installed`,
    });
  // That variable only turns off automatic downloads, and this one was asked for.
  const allowing = { ...environment, PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: undefined };
  await findPlugin(wanted, {
    directory: project?.directory ?? cwd,
    environment: allowing,
    projectPlugins: project?.plugins.providers,
    log,
  });
}

/** In the shape of `pulumi plugin ls --json`. */
export async function describePlugins(environment: Environment): Promise<{ name: string; version: string }[]> {
  const describe = async ({ name, version, directory }: CachedPlugin): Promise<{ name: string; version: string }> => {
    const files = await Promise.all((await readdir(directory)).map((file) => lstat(join(directory, file))));
    const { mtime, atime } = await stat(directory);
    const facts = { size: files.reduce((sum, { size }) => sum + size, 0), installTime: mtime, lastUsedTime: atime };
    return { name, version, ...{ kind: "resource", ...facts } };
  };
  return Promise.all((await listCachedPlugins(environment)).map(describe));
}

/** Only from Plinth's cache: Pulumi's is never written. Gives what it removed. */
export async function removePlugins(environment: Environment, name?: string, range?: string): Promise<CachedPlugin[]> {
  if (range !== undefined && !semver.validRange(range))
    throw new PlinthError(`${JSON.stringify(range)} is not a range of versions`);
  const chosen = (await listCachedPlugins(environment)).filter(
    (plugin) =>
      plugin.directory === downloadFolder(plugin.name, plugin.version, environment) &&
      (name === undefined || plugin.name === name) &&
      (range === undefined || semver.satisfies(plugin.version, range)),
  );
  for (const { directory } of chosen) await rm(directory, { recursive: true });
  return chosen;
}
