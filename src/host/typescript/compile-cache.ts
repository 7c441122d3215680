import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { writeCacheFile } from "../cache-file.ts";
import { plinthVersion } from "../installation.ts";
import { type Compiled, type CompilerOptions, compile } from "./compile.ts";

/** Raise it with any change to what `compile` gives. */
const FORMAT = 4;

let toolchain: string | undefined;

/** Compiles a file unless `folder` has the result. `key` stands for everything that the result depends on. */
export function compileCached(
  folder: string,
  file: string,
  source: string,
  options: CompilerOptions,
): Compiled & { readonly key: string } {
  toolchain ??= `${FORMAT} ${plinthVersion()} ${process.versions.node}`;
  const key = createHash("sha256")
    .update(`${toolchain} ${extname(file)} ${JSON.stringify(options)}\n`)
    .update(source)
    .digest("hex");
  const path = join(folder, `${key}.json`);
  try {
    const cached = JSON.parse(readFileSync(path, "utf8")) as Compiled;
    if (typeof cached.code === "string") return { ...cached, key };
  } catch {
    // An entry that is missing or damaged is made again.
  }
  const compiled = compile(file, source, options);
  writeCacheFile(path, JSON.stringify(compiled));
  return { ...compiled, key };
}
