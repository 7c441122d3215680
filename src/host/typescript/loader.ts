import { readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { types } from "node:util";
import { compileFunction } from "node:vm";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";
import { decodeText } from "../text.ts";
import { checkImportedNames } from "./check-names.ts";
import { type Compiled, type Link, NAMES } from "./compile.ts";
import { compileCached } from "./compile-cache.ts";
import { commonJsBehind, importNative, requireNative } from "./native.ts";
import { type Resolution, resolveSpecifier } from "./resolve.ts";
import { nameScript } from "./stack-traces.ts";
import { CALL_RESULTS, callResults, type UnawaitedCall } from "./top-level-calls.ts";
import { nearest, type SettingsFinder } from "./tsconfig.ts";

interface SourceModule {
  readonly filename: string;
  exports: unknown;
  /** Set while it runs asynchronously, and kept if that fails. */
  evaluation?: Promise<unknown> | undefined;
  /** The module that its imports are waiting for. */
  waitsFor?: SourceModule | undefined;
}

type Mode = "async" | "sync";
type Getters = readonly (readonly [name: string, get: () => unknown])[];

/**
 * Runs a project's own files, TypeScript or JavaScript, ESM or CommonJS, and leaves packages to Node. Each loader runs
 * a file once. Node's module hooks would cost a thread at every start, and could never be taken back or made to forget.
 */
export class Loader {
  readonly #cacheFolder: string;
  readonly #modules = new Map<string, SourceModule>();
  /** The exports of files that have not run to their end, as in an import cycle. */
  readonly #incomplete = new Set<unknown>();
  readonly #settingsIn: SettingsFinder;
  readonly #onUnawaited: ((call: UnawaitedCall) => void) | undefined;
  readonly #isEsmPackage = nearest("package.json", (path) => readJson(path)?.type === "module", false);

  constructor(cacheFolder: string, settingsIn: SettingsFinder, onUnawaited?: (call: UnawaitedCall) => void) {
    this.#onUnawaited = onUnawaited;
    this.#settingsIn = settingsIn;
    this.#cacheFolder = cacheFolder;
  }

  /** A file's exports, as `import()` would give them. */
  async import(file: string): Promise<Record<string, unknown>> {
    return asNamespace(await this.#importSource(file));
  }

  #resolve(specifier: string, { filename }: SourceModule, asEsm = false): Resolution {
    return resolveSpecifier(specifier, filename, this.#settingsIn(dirname(filename)), asEsm);
  }

  #import(specifier: string, importer: SourceModule, isStatic: boolean): Promise<unknown> {
    const { filename } = importer;
    const asEsm = /\.m[jt]s$/.test(filename) || (!/\.c[jt]s$/.test(filename) && this.#isEsmPackage(dirname(filename)));
    const found = this.#resolve(specifier, importer, asEsm);
    if (found.kind === "source") return this.#importSource(found.file, isStatic ? importer : undefined);
    return importNative(found.specifier, filename, asEsm && !found.isCommonJs);
  }

  async #importSource(file: string, importer?: SourceModule): Promise<unknown> {
    const existing = this.#modules.get(file);
    for (let waiting = existing; waiting; waiting = waiting.waitsFor) {
      // In an import cycle, the last module gets the exports that exist so far.
      if (waiting === importer) return existing?.exports;
    }
    const module = existing ?? this.#add(file);
    if (importer) importer.waitsFor = module;
    try {
      // Starting on a fresh stack keeps a long chain of imports from overflowing it.
      if (!existing) module.evaluation = Promise.resolve().then(() => this.#evaluate(module, "async"));
      await module.evaluation;
      if (!existing) this.#incomplete.delete(module.exports);
      return module.exports;
    } finally {
      if (importer) importer.waitsFor = undefined;
    }
  }

  #require(specifier: string, importer: SourceModule): unknown {
    const found = this.#resolve(specifier, importer);
    if (found.kind === "native") return requireNative(found.specifier, importer.filename);
    const existing = this.#modules.get(found.file);
    if (existing) return existing.exports;
    const module = this.#add(found.file);
    try {
      this.#evaluate(module, "sync");
      this.#incomplete.delete(module.exports);
    } catch (error) {
      this.#modules.delete(found.file);
      throw error;
    }
    return module.exports;
  }

  #add(filename: string): SourceModule {
    const module = { filename, exports: {} };
    this.#modules.set(filename, module);
    this.#incomplete.add(module.exports);
    return module;
  }

  #evaluate(module: SourceModule, mode: Mode): unknown {
    const { filename } = module;
    if (filename.endsWith(".json")) {
      module.exports = readJson(filename);
      return undefined;
    }
    const { compilerOptions } = this.#settingsIn(dirname(filename));
    const source = readSource(filename);
    const compiled = compileCached(this.#cacheFolder, filename, source, compilerOptions);
    const link = (index: number): unknown => {
      const wanted = compiled.links[index] as Link;
      const { specifier } = wanted;
      const adapt = (exports: unknown): unknown => {
        const variable = linked(wanted, exports, module);
        // Plain CommonJS may add an export at any time.
        const exportsAreFinal = isBuiltin(specifier) || (isEsModule(variable) && !this.#incomplete.has(variable));
        if (exportsAreFinal) checkImportedNames(wanted, variable as object, { file: filename, text: source });
        return variable;
      };
      return mode === "sync"
        ? adapt(this.#require(specifier, module))
        : this.#import(specifier, module, true).then(adapt);
    };
    const load = async (specifier: unknown): Promise<unknown> =>
      asNamespace(await this.#import(String(specifier), module, false));
    const scope = {
      exports: module.exports,
      module,
      require: this.#requireFor(module),
      __filename: filename,
      __dirname: dirname(filename),
      [NAMES.meta]: this.#metaFor(module),
      [NAMES.load]: Object.assign(load, { captureReplacement: portableImport }),
      [CALL_RESULTS]: callResults(filename, this.#onUnawaited),
      _$link: link,
      _$export: (getters: Getters) => addExports(module, getters),
    };
    return instantiate(filename, compiled, mode, Object.keys(scope)).apply(module.exports, Object.values(scope));
  }

  #requireFor(module: SourceModule): NodeJS.Require {
    const native = createRequire(module.filename);
    const resolve = (specifier: string, options?: { paths?: string[] }): string => {
      if (options) return native.resolve(specifier, options);
      const found = this.#resolve(specifier, module);
      return found.kind === "source" ? found.file : native.resolve(found.specifier);
    };
    return Object.assign((specifier: string) => this.#require(specifier, module), native, {
      resolve: Object.assign(resolve, native.resolve),
    });
  }

  #metaFor(module: SourceModule): object {
    const { filename } = module;
    const url = pathToFileURL(filename).href;
    const resolve = (specifier: string): string => {
      if (/^(\.{0,2}\/|\w+:)/.test(specifier)) return new URL(specifier, url).href;
      const path = this.#requireFor(module).resolve(specifier);
      return path.startsWith("/") ? pathToFileURL(path).href : `node:${path}`;
    };
    return { url, filename, dirname: dirname(filename), resolve };
  }
}

/** The inner function lets a module declare its own `require` or `__dirname`. The wrapper takes exactly one line. */
function instantiate(
  file: string,
  { code, mappings, esm, hasExports, links, key }: Compiled & { readonly key: string },
  mode: Mode,
  parameters: string[],
): (...values: unknown[]) => unknown {
  const prelude = [
    esm ? '"use strict";' : "",
    hasExports ? `_$export(${NAMES.exports}());` : "",
    ...links.map(({ variable }, index) => `var ${variable} = ${mode === "async" ? "await " : ""}_$link(${index});`),
  ];
  // Without a prelude, the file's own "use strict" is still the first statement.
  const body = `return (${mode === "async" ? "async " : ""}() => {${prelude.join("")}\n${code}\n})();`;
  try {
    return compileFunction(body, parameters, { filename: nameScript(file, key, `;${mappings}`) }) as () => unknown;
  } catch (error) {
    const awaits = mode === "sync" && /\bawait\b/.test(code);
    throw new PlinthError(
      awaits ? "a module with top-level `await` cannot be loaded with `require`" : `syntax error: ${messageOf(error)}`,
      {
        source: { file },
        ...(awaits && { hint: "Load it with `import`." }),
      },
    );
  }
}

/** What Pulumi's closure serializer writes for `import()`. It is text, so that no bundler renames its `require`. */
function portableImport(): unknown {
  return compileFunction(`return async function (specifier) {
    const loaded = require(specifier);
    return loaded.__esModule ? loaded : { ...loaded, default: loaded };
  };`)();
}

function isEsModule(exports: unknown): exports is Record<string, unknown> {
  return types.isModuleNamespaceObject(exports) || (exports as { __esModule?: unknown } | null)?.__esModule === true;
}

function asNamespace(exports: unknown): Record<string, unknown> {
  return isEsModule(exports) ? exports : { ...(exports as object), default: exports };
}

/** Where it can, an import reads from the very object that a module exports: Pulumi's closure serializer knows it by that. */
function linked({ use, specifier }: Link, exports: unknown, importer: SourceModule): unknown {
  if (use === "default") return isEsModule(exports) ? exports : { default: exports };
  if (use !== "reexport") {
    const commonJs = commonJsBehind(exports, specifier, importer.filename);
    return commonJs && (use === "names" || isEsModule(commonJs)) ? commonJs : exports;
  }
  const from = exports as Record<string, unknown>;
  const names = Object.keys(from).filter(
    (name) => name !== "default" && !Object.hasOwn(importer.exports as object, name),
  );
  return addExports(
    importer,
    names.map((name) => [name, () => from[name]]),
  );
}

function addExports({ exports }: SourceModule, getters: Getters): void {
  Object.defineProperty(exports, "__esModule", { value: true });
  for (const [name, get] of getters)
    Object.defineProperty(exports, name, { get, enumerable: true, configurable: true });
}

function readSource(file: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw new PlinthError(`the file cannot be read: ${messageOf(error)}`, { source: { file } });
  }
  return decodeText(bytes, file);
}

function readJson(file: string): Record<string, unknown> | null {
  const text = readSource(file);
  try {
    return JSON.parse(text) as Record<string, unknown> | null;
  } catch (error) {
    throw new PlinthError(`the file is not valid JSON: ${messageOf(error)}`, { source: { file } });
  }
}
