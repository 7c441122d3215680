import { realpathSync, statSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { PACKAGE_ROOT } from "../installation.ts";
import { onFirstUse } from "../library.ts";
import { tryResolve } from "./native.ts";
import type { TypeScriptSettings } from "./tsconfig.ts";

export type Resolution =
  /** One of the project's own files, which the loader compiles. */
  | { readonly kind: "source"; readonly file: string }
  /** Node loads it, by this specifier. */
  | { readonly kind: "native"; readonly specifier: string; readonly isCommonJs?: boolean };

const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".json"];
const TYPESCRIPT = /\.(?:[cm]?ts|tsx)$/;

function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    // A part of the path is a file.
    return false;
  }
}

/** The file that a path stands for, as TypeScript finds it: `a.js` may be `a.ts`, and a folder its index. */
export function findFile(path: string): string | undefined {
  // Source comes first, since a JavaScript file beside it is left over from a build.
  const asSource = /\.[cm]?js$/.test(path) ? [path.replace(/js$/, "ts"), path.replace(/js$/, "tsx")] : [];
  const endings = [...EXTENSIONS, ...EXTENSIONS.map((extension) => `/index${extension}`)];
  const found = [...asSource, path, ...endings.map((ending) => path + ending)].find(isFile);
  return found && realpathSync(found);
}

function byPath(file: string): Resolution {
  const installed = file.includes("/node_modules/") || file.startsWith(join(PACKAGE_ROOT, "dist/"));
  const ours = TYPESCRIPT.test(file) || (!installed && !file.endsWith(".node"));
  return ours ? { kind: "source", file } : { kind: "native", specifier: file };
}

/** Node 20 has no public way to resolve an `import` on behalf of another file. */
const esmResolver = onFirstUse<typeof import("import-meta-resolve")>("import-meta-resolve");

/** The TypeScript file that a package gives under the `import` condition, if it gives one. */
function typeScriptForImport(specifier: string, importer: string): string | undefined {
  try {
    const file = fileURLToPath(esmResolver().resolve(specifier, pathToFileURL(importer).href));
    return TYPESCRIPT.test(file) && isFile(file) ? file : undefined;
  } catch {
    // Node says why when it is asked to load it.
    return undefined;
  }
}

/** `asEsm`: Node would load a package with `import`. Otherwise it does so only if `require` finds nothing. */
export function resolveSpecifier(
  specifier: string,
  importer: string,
  settings: TypeScriptSettings,
  asEsm = false,
): Resolution {
  const native = { kind: "native", specifier } as const;
  if (isBuiltin(specifier)) return native;
  const path = specifier.startsWith("file:") ? fileURLToPath(specifier) : specifier;
  if (isAbsolute(path) || /^\.\.?(\/|$)/.test(path)) {
    const folderOnly = /(^|\/)\.{0,2}$/.test(path) ? "/" : "";
    const file = findFile(resolve(dirname(importer), path) + folderOnly) ?? tryResolve(path, importer);
    return file ? byPath(file) : native;
  }
  for (const candidate of settings.candidates(specifier)) {
    const file = findFile(candidate);
    if (file) return byPath(file);
  }
  const file = tryResolve(specifier, importer);
  if (file && isAbsolute(file) && (specifier.startsWith("#") || TYPESCRIPT.test(file))) return byPath(file);
  if (!/^plinth(\/|$)/.test(specifier)) {
    const source = asEsm || !file ? typeScriptForImport(specifier, importer) : undefined;
    return source ? byPath(source) : native;
  }
  // A package can resolve its own name, which gives the running copy to a project that has none installed.
  const copy = file ?? tryResolve(specifier, join(PACKAGE_ROOT, "package.json"));
  return copy ? { kind: "native", specifier: copy, isCommonJs: true } : native;
}
