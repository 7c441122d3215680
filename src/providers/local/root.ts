import { realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { codeOf, PlinthError } from "../../model/diagnostic.ts";
import { defineMembers } from "../../sdk/package/define.ts";

/** The folder that a provider's paths are relative to, and may not leave. */
export class Root {
  /** Absolute, with links followed. */
  readonly path: string;

  constructor(directory: string, setting: string) {
    this.path = followLinks(resolve(directory, setting));
  }

  /** Where a path is. Links among its folders are followed; a link in its last place is not. */
  locate(path: string): string {
    const typed = resolve(this.path, path);
    const location = join(followLinks(dirname(typed)), basename(typed));
    if (isBelow(this.path, location)) return location;
    const how =
      location === this.path ? "is" : isBelow(this.path, typed) ? "leads through a link out of" : "is outside";
    throw new PlinthError(`${JSON.stringify(path)} ${how} the provider's root, ${this.path}`, {
      path: ["path"],
      hint: "Give a path below the root, or use a local.Provider with another `root`.",
    });
  }

  /** The same for every spelling of a path, and wherever the project's folder is. */
  idOf(location: string): string {
    return relative(this.path, location);
  }
}

export function isBelow(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== "" && way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** The real path of as much of `path` as exists, followed by the rest. */
function followLinks(path: string): string {
  const missing: string[] = [];
  for (let existing = path; ; existing = dirname(existing)) {
    try {
      return join(realpathSync.native(existing), ...missing);
    } catch (error) {
      if (codeOf(error) !== "ENOENT" && codeOf(error) !== "ENOTDIR") throw error;
      missing.unshift(basename(existing));
    }
  }
}

export const define = defineMembers<Root>();
