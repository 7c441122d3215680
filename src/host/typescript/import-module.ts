import { join } from "node:path";
import { PlinthError } from "../../model/diagnostic.ts";
import { type Environment, plinthHome } from "../installation.ts";
import { Loader } from "./loader.ts";
import { findFile } from "./resolve.ts";
import type { UnawaitedCall } from "./top-level-calls.ts";
import { settingsFinder } from "./tsconfig.ts";

export interface ImportOptions {
  readonly environment: Environment;
  /** The absolute path of a file to use in place of the nearest tsconfig.json. */
  readonly tsconfig?: string | undefined;
  /** Told of each top-level call whose promise is dropped. */
  readonly onUnawaited?: (call: UnawaitedCall) => void;
}

/**
 * Runs a TypeScript or JavaScript file with no build step and gives its exports; a CommonJS module's are also its
 * `default`. `path` is absolute, and may leave out the extension or name a folder with an index. Each call runs the
 * project's files afresh, so it sees edits; packages are loaded once, by Node. A file that cannot be found or compiled
 * throws a `PlinthError`; what the code itself throws comes through unchanged.
 */
export async function importModule(
  path: string,
  { environment, tsconfig, onUnawaited }: ImportOptions,
): Promise<Record<string, unknown>> {
  const file = findFile(path);
  if (!file) throw new PlinthError(`there is no module at ${path}`, { hint: "Check the path." });
  return new Loader(join(plinthHome(environment), "cache", "typescript"), settingsFinder(tsconfig), onUnawaited).import(
    file,
  );
}
