import { readdirSync, readFileSync } from "node:fs";
import { createRequire, isBuiltin, Module } from "node:module";
import { dirname, isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";
import { types } from "node:util";
import { codeOf, PlinthError } from "../../model/diagnostic.ts";
import { didYouMean } from "../../util/suggest.ts";

const NEEDS_IMPORT = new Set(["ERR_REQUIRE_ESM", "ERR_REQUIRE_ASYNC_MODULE", "ERR_PACKAGE_PATH_NOT_EXPORTED"]);
const NOT_FOUND = /^((ERR_)?MODULE_NOT_FOUND|ERR_PACKAGE_(IMPORT_NOT_DEFINED|PATH_NOT_EXPORTED))$/;

/** `require`, as if `importer` had called it. */
export function requireNative(specifier: string, importer: string): unknown {
  try {
    return createRequire(importer)(specifier);
  } catch (error) {
    throw explain(error, specifier, importer);
  }
}

/** Loads a package as Node would for an ES module, or else as it would for TypeScript compiled to CommonJS. */
export async function importNative(specifier: string, importer: string, asEsm: boolean): Promise<unknown> {
  try {
    if (isBuiltin(specifier) || (!asEsm && !specifier.startsWith("data:"))) return requireNative(specifier, importer);
  } catch (error) {
    if (!NEEDS_IMPORT.has(codeOf(error) ?? "")) throw error;
  }
  try {
    return await importFrom(importer)(isAbsolute(specifier) ? pathToFileURL(specifier).href : specifier);
  } catch (error) {
    // TypeScript lets an ES module leave out an extension, and import JSON without an attribute.
    const forRequire = /^ERR_(MODULE_NOT_FOUND|UNSUPPORTED_DIR_IMPORT|IMPORT_A\w+_MISSING)$/.test(codeOf(error) ?? "");
    if (asEsm && forRequire && tryResolve(specifier, importer)) return requireNative(specifier, importer);
    throw explain(error, specifier, importer);
  }
}

/** The file that `require` would load. If there is none, Node says why when it is asked to load it. */
export function tryResolve(specifier: string, importer: string): string | undefined {
  try {
    return createRequire(importer).resolve(specifier);
  } catch {
    return undefined;
  }
}

/** If `loaded` is the namespace that Node made for a CommonJS module, that module's own exports. */
export function commonJsBehind(loaded: unknown, specifier: string, importer: string): unknown {
  if (!types.isModuleNamespaceObject(loaded)) return undefined;
  const exports: unknown = createRequire(importer).cache[tryResolve(specifier, importer) ?? ""]?.exports;
  return exports === (loaded as { default?: unknown }).default ? exports : undefined;
}

/** Node 20 has no public way to `import()` on behalf of another file that does not print a warning. */
function importFrom(file: string): (specifier: string) => Promise<unknown> {
  const module = new Module(file) as Module & { _compile(code: string, file: string): void };
  module._compile("module.exports = (specifier) => import(specifier);", file);
  return module.exports;
}

function explain(error: unknown, specifier: string, importer: string): unknown {
  const code = codeOf(error);
  if (!NOT_FOUND.test(code ?? "") || tryResolve(specifier, importer)) return error;
  const lines = readFileSync(importer, "utf8").split("\n");
  const index = lines.findIndex((line) => line.includes(`"${specifier}"`) || line.includes(`'${specifier}'`));
  const hint =
    code === "ERR_PACKAGE_PATH_NOT_EXPORTED"
      ? "Check it against `exports` in its package.json."
      : hintFor(specifier, importer);
  const source = { file: importer, ...(index >= 0 && { line: index + 1 }) };
  // Code that tries for an optional package looks at `code`.
  return Object.assign(new PlinthError(`cannot find the module ${JSON.stringify(specifier)}`, { hint, source }), {
    code,
  });
}

function hintFor(specifier: string, importer: string): string {
  if (/^[./]/.test(specifier)) return "Check the path.";
  if (!specifier.startsWith("#")) return "Check the name, and install the project's dependencies, as with: npm install";
  const [root = specifier] = specifier.split("/");
  const index = tryResolve(root, importer);
  if (!index)
    return "If it is a package's bindings, add the package with `plinth add`, or run `plinth install` in the project that holds this file.";
  const files = readdirSync(dirname(index), { recursive: true, encoding: "utf8" }).filter((file) =>
    file.endsWith(".js"),
  );
  const modules = files.map((file) => `${root}/${file.slice(0, -".js".length)}`);
  return didYouMean(specifier, modules) ?? `The modules of ${root} are in ${dirname(index)}.`;
}
