import { access, constants, stat } from "node:fs/promises";
import { delimiter, resolve } from "node:path";
import type { Environment } from "./installation.ts";

export async function isExecutable(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}

/** Finds a command as a shell in `directory` would: a name on `PATH`, or a path. */
export async function findExecutable(
  command: string,
  environment: Environment,
  directory: string,
): Promise<string | undefined> {
  const folders = command.includes("/") ? ["."] : (environment.PATH ?? "").split(delimiter).filter(Boolean);
  for (const folder of folders) {
    const candidate = resolve(directory, folder, command);
    if (await isExecutable(candidate)) return candidate;
  }
  return undefined;
}
