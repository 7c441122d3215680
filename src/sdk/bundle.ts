import { createHash, randomUUID } from "node:crypto";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import type { BuildFailure, Message } from "esbuild";
import { PlinthError } from "../model/diagnostic.ts";
import { AssetArchive, type AssetMap, FileAsset } from "./asset.ts";
import { about, checkBundleOptions } from "./check-options.ts";
import { getRootDirectory } from "./metadata.ts";

export interface BundleOptions {
  /** Packages to leave out, because they are there where the code runs: `["@aws-sdk/*"]`. */
  readonly external?: readonly string[];
  /** `esm`, the default, gives `index.mjs`. `cjs` gives `index.cjs`, for code that needs `__dirname`. */
  readonly format?: "esm" | "cjs";
  /** The oldest version of Node.js that must run it. By default `node20`. */
  readonly target?: string;
  readonly minify?: boolean;
  /** Adds an inline source map, for Node's `--enable-source-maps`. */
  readonly sourcemap?: boolean;
}

/** Relative to the project, so that the state is the same on every machine. */
const FOLDER = ".plinth/bundles";
/** Bundled CommonJS packages load Node's own modules with `require`, which an ES module lacks. */
const REQUIRE = 'import { createRequire as __plinth } from "node:module"; const require = __plinth(import.meta.url);';

/**
 * A TypeScript or JavaScript file and all that it imports, as one file for Node.js named `index`. The same sources give
 * the same bytes in any folder. A relative path starts at the project's folder.
 */
export class BundleArchive extends AssetArchive {
  constructor(entry: string, options: BundleOptions = {}) {
    if (typeof entry !== "string") throw new PlinthError("a BundleArchive takes the path of its entry file");
    about("BundleArchive", () => checkBundleOptions(options, ""));
    super(bundle(getRootDirectory(), entry, options));
  }
}

async function bundle(directory: string, entry: string, options: BundleOptions): Promise<AssetMap> {
  const path = resolve(directory, entry);
  const code = await compile(directory, path, options);
  const name = options.format === "cjs" ? "index.cjs" : "index.mjs";
  // The state would hold the whole text of a StringAsset, and holds only the hash of a file.
  const key = createHash("sha256").update(JSON.stringify([relative(directory, path), options]));
  const file = `${FOLDER}/${key.digest("hex").slice(0, 16)}-${name}`;
  const draft = join(directory, FOLDER, randomUUID());
  await mkdir(join(directory, FOLDER), { recursive: true });
  await writeFile(join(directory, FOLDER, ".gitignore"), "*\n");
  await writeFile(draft, code);
  await rename(draft, join(directory, file));
  return { [name]: new FileAsset(file) };
}

async function compile(directory: string, path: string, options: BundleOptions): Promise<Uint8Array> {
  const { external = [], format = "esm", target = "node20", minify, sourcemap } = options;
  const { build } = await import("esbuild");
  const { outputFiles = [] } = await build({
    entryPoints: [path],
    absWorkingDir: directory,
    outfile: "index.js",
    write: false,
    bundle: true,
    platform: "node",
    logLevel: "silent",
    external: [...external],
    format,
    target,
    minify,
    sourcemap: sourcemap && "inline",
    banner: format === "esm" ? { js: REQUIRE } : {},
  }).catch((error: BuildFailure) => {
    if (!error.errors) throw error;
    throw new PlinthError(`${relative(directory, path)} cannot be bundled`, {
      detail: error.errors.map(describe).join("\n"),
    });
  });
  const [output, ...others] = outputFiles;
  if (output && others.length === 0) return output.contents;
  throw new PlinthError(`${relative(directory, path)} imports a style sheet, which Node.js cannot load`);
}

const describe = ({ location, text }: Message): string =>
  location ? `${location.file}:${location.line}: ${text}` : text;
