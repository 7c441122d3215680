import { existsSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Environment } from "../../host/installation.ts";
import { spawnOwned } from "../../host/owned-process.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import type { SourcePlugin } from "./folder.ts";

type Command = readonly [string, ...string[]];

/** A plugin that is published as source comes without its libraries. Go fetches its own when it builds. */
export async function installDependencies(
  plugin: SourcePlugin,
  environment: Environment,
  signal?: AbortSignal,
): Promise<void> {
  for (const [command, ...args] of installCommands(plugin, environment)) {
    signal?.throwIfAborted();
    const { child, exited, stop } = spawnOwned(command, args, {
      cwd: plugin.directory,
      env: environment,
      stdio: ["ignore", "ignore", "pipe"],
    });
    const abort = (): void => void stop();
    signal?.addEventListener("abort", abort);
    const [{ code, error }, detail] = await Promise.all([exited, child.stderr ? text(child.stderr) : ""]);
    signal?.removeEventListener("abort", abort);
    if (code === 0) continue;
    const reason = error ? `${command} could not be started` : `\`${[command, ...args].join(" ")}\` failed`;
    throw new PlinthError(`its libraries could not be installed: ${reason}`, { detail: detail.trim() || undefined });
  }
}

function installCommands({ runtime, directory }: SourcePlugin, environment: Environment): Command[] {
  const has = (name: string): boolean => existsSync(join(directory, name));
  if (runtime === "nodejs" && has("package.json") && !has("node_modules")) {
    return [["npm", "install", "--omit=dev", "--no-audit", "--no-fund"]];
  }
  const requirements = has("requirements.txt") ? ["-r", "requirements.txt"] : has("pyproject.toml") ? ["."] : undefined;
  if (runtime !== "python" || !requirements) return [];
  return [
    [environment.PULUMI_PYTHON_CMD || "python3", "-m", "venv", "venv"],
    [join(directory, "venv", "bin", "python"), "-m", "pip", "install", "-q", ...requirements],
  ];
}
