// Installs pinned outside programs into the ignored cache, once, for the suites that test against the real thing.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const cacheFolder = fileURLToPath(new URL("../../.cache", import.meta.url));
mkdirSync(cacheFolder, { recursive: true });
export const cache = realpathSync(cacheFolder);

export const exec = (command: string, args: string[], options: { cwd?: string; env?: NodeJS.ProcessEnv } = {}) =>
  promisify(execFile)(command, args, { maxBuffer: 1 << 28, ...options });

/**
 * Fills a cache folder with `install` unless that is done, and gives its path. `pins` say what it holds. If that fails
 * the result is `undefined`, for `describe.skipIf`, and the reason is printed; under CI=true it throws.
 */
export async function installed(name: string, pins: string[], install: (folder: string) => Promise<unknown>) {
  const folder = join(cache, `${name}-${createHash("sha256").update(pins.join()).digest("hex").slice(0, 8)}`);
  if (existsSync(`${folder}.done`)) return folder;
  await lock(`${folder}.lock`);
  try {
    if (existsSync(`${folder}.done`)) return folder;
    rmSync(folder, { recursive: true, force: true });
    await install(folder);
    writeFileSync(`${folder}.done`, pins.join("\n"));
    return folder;
  } catch (error) {
    if (process.env.CI === "true") throw error;
    console.warn(`Skipping the suites that need ${name}, which could not be installed: ${(error as Error).message}`);
    return undefined;
  } finally {
    rmSync(`${folder}.lock`, { force: true });
  }
}

/** A conda-forge environment, from pins like `opentofu=1.11.5`. */
export const conda = (name: string, pins: string[]) =>
  installed(name, pins, (folder) =>
    exec("micromamba", ["create", "-y", "-q", "-p", folder, "-c", "conda-forge", ...pins]),
  );

/** A Python virtualenv, from pins like `moto==5.1.22`. */
export const virtualenv = (name: string, pins: string[]) =>
  installed(name, pins, async (folder) => {
    await exec("python3", ["-m", "venv", folder]);
    await exec(join(folder, "bin", "pip"), ["install", "-q", ...pins]);
  });

/** A folder with a node_modules, from pins like `@pulumi/tls@5.2.0`. */
export const npmPackages = (name: string, pins: string[]) =>
  installed(name, pins, async (folder) => {
    mkdirSync(folder);
    writeFileSync(join(folder, "package.json"), "{}");
    await exec("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund", ...pins], { cwd: folder });
  });

async function lock(file: string) {
  for (;;) {
    try {
      return writeFileSync(file, String(process.pid), { flag: "wx" });
    } catch {
      if (!holderLives(file)) rmSync(file, { force: true });
      await sleep(250);
    }
  }
}

function holderLives(file: string) {
  try {
    return process.kill(Number(readFileSync(file, "utf8") || process.pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}
