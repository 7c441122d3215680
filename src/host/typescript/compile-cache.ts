import { createHash, randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { plinthVersion } from "../installation.ts";
import { type Compiled, type CompilerOptions, compile } from "./compile.ts";

/** Raise it with any change to what `compile` gives. */
const FORMAT = 3;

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
  try {
    // Users' source may hold secrets.
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const draft = `${path}.${randomBytes(6).toString("hex")}.tmp`;
    writeFileSync(draft, JSON.stringify(compiled), { mode: 0o600 });
    renameSync(draft, path);
  } catch {
    // Without a cache, runs are only slower.
  }
  return { ...compiled, key };
}
