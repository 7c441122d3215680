// Runs in the child: finds and loads the user's code by the rules of Pulumi's own runner.
import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { importModule } from "../../../host/typescript/import-module.ts";
import { findFile } from "../../../host/typescript/resolve.ts";
import { messageOf, PlinthError } from "../../../model/diagnostic.ts";
import { folderHolding } from "../../hosting/project.ts";
import type { LoadSettings } from "../launch.ts";

export interface Manifest {
  readonly name?: string;
  readonly type?: string;
  readonly main?: string;
  readonly exports?: string | { readonly "."?: string | Readonly<Record<string, string>> };
}

const folderOf = (path: string): string => (statSync(path).isDirectory() ? path : dirname(path));

/** `require`, as the user's code has it. */
export const requireFor = ({ path }: LoadSettings): NodeJS.Require => createRequire(join(folderOf(path), "index.js"));

export function nearestManifest(path: string): { readonly folder: string; readonly manifest: Manifest } {
  const folder = folderHolding("package.json", folderOf(path));
  if (!folder) return { folder: folderOf(path), manifest: {} };
  const file = join(folder, "package.json");
  try {
    return { folder, manifest: JSON.parse(readFileSync(file, "utf8").replace(/^\uFEFF/, "")) ?? {} };
  } catch (error) {
    throw new PlinthError(`package.json is not valid JSON: ${messageOf(error)}`, { source: { file } });
  }
}

/** What a CommonJS module exports; of an ES module, its default export or else its named ones. */
export async function loadEntry({ path, typescript, tsconfig }: LoadSettings): Promise<unknown> {
  const { folder, manifest } = nearestManifest(path);
  const file = statSync(path).isDirectory() ? entryFileIn(path, folder, manifest) : path;
  const isEsm = /\.m[jt]s$/.test(file) || (manifest.type === "module" && !/\.c[jt]s$/.test(file));
  if (!typescript && !isEsm) return createRequire(file)(file);

  const namespace = await (typescript
    ? importModule(file, { environment: process.env, tsconfig })
    : (import(pathToFileURL(file).href) as Promise<Record<string, unknown>>));
  if (!isEsm) return namespace.__esModule ? namespace : namespace.default;
  if (!("default" in namespace) || (typescript && !namespace.__esModule)) return namespace.default ?? namespace;
  if (Object.keys(namespace).length === 1) return namespace.default;
  throw new PlinthError("the program has both a default export and named exports", {
    source: { file },
    hint: "Keep one kind: either is taken as the stack's outputs.",
  });
}

function entryFileIn(directory: string, packageFolder: string, { exports, main }: Manifest): string {
  const root = typeof exports === "object" ? exports?.["."] : exports;
  const declared = (typeof root === "object" ? (root.default ?? root.require ?? root.import) : root) ?? main;
  const file = (typeof declared === "string" && findFile(join(packageFolder, declared))) || findFile(`${directory}/`);
  if (file) return file;
  throw new PlinthError(`there is no index.ts or index.js in ${directory}`, {
    hint: "Put the program there, or set `main` in the project file.",
  });
}
