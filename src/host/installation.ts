import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export { plinthHome } from "./home.ts";

function findPackageRoot(): string {
  let directory = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(directory, "package.json")) && dirname(directory) !== directory)
    directory = dirname(directory);
  return directory;
}

/** The folder of the running copy of the package, whether this code runs from src/ or from dist/. */
export const PACKAGE_ROOT: string = findPackageRoot();

/** A built entry point that is started or imported by path; see scripts/build.mjs. */
export const builtEntry = (name: string): string => join(PACKAGE_ROOT, "dist", `${name}.js`);

export function plinthVersion(): string {
  return (JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8")) as { version: string }).version;
}

/** Passed in and never read from `process.env`, so that stacks in one process can differ. */
export type Environment = Readonly<Record<string, string | undefined>>;
