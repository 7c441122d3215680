import { extname } from "node:path";
import type { ImportSpecifier } from "es-module-lexer";
import type { Loader, Message, TransformOptions, TransformResult } from "esbuild";
import { type Diagnostic, messageOf, PlinthError } from "../../model/diagnostic.ts";
import { onFirstUse } from "../library.ts";
import { captureTopLevelCalls } from "./top-level-calls.ts";

/**
 * A module as the body of a function, which Node can run with no loader hooks. The body expects `exports`, `require`,
 * `module` and the names in {@link NAMES}, and a variable for each of its `links`.
 */
export interface Compiled {
  readonly code: string;
  /** The `mappings` of its source map. */
  readonly mappings: string;
  /** It was written with `import` or `export`. */
  readonly esm: boolean;
  /** It declares the function `NAMES.exports`, which returns pairs of a name and a getter. */
  readonly hasExports: boolean;
  /** Its static imports, in order. */
  readonly links: readonly Link[];
}

export interface Link {
  readonly specifier: string;
  /** `default`: the variable is an object with a `default`, whichever kind of module that is. */
  readonly use: "names" | "namespace" | "default" | "reexport";
  readonly variable: string;
  /** The imported names that the code reads. One that is only exported again is left out, since it may be a type. */
  readonly reads?: readonly string[];
}

/** `load` is as long as `import`, so that putting it there moves no column. */
export const NAMES = { load: "_$load", meta: "_$meta", exports: "_$exports" } as const;

export type CompilerOptions = Readonly<Record<string, unknown>>;

const LOADERS: Readonly<Record<string, Loader>> = {
  ".ts": "ts",
  ".mts": "ts",
  ".cts": "ts",
  ".tsx": "tsx",
  ".jsx": "jsx",
};
const SOURCE_MAP_COMMENT = /^\/\/# sourceMappingURL=.*$/gm;
const STATIC = -1;
const IMPORT_META = -2;

// Loaded on first use, and synchronously, since `require` cannot wait. A warm run needs neither.
const esbuild = onFirstUse<typeof import("esbuild")>("esbuild");
const moduleLexer = onFirstUse<typeof import("es-module-lexer")>("es-module-lexer");

function transform(code: string, options: TransformOptions): TransformResult {
  return esbuild().transformSync(code, {
    target: `node${process.versions.node}`,
    supported: { "import-attributes": true },
    charset: "utf8",
    sourcemap: "both",
    sourcesContent: false,
    logLevel: "silent",
    ...options,
  });
}

function lex(code: string): ReturnType<typeof import("es-module-lexer").parse> {
  const lexer = moduleLexer();
  lexer.initSync();
  return lexer.parse(code);
}

export function compile(file: string, source: string, compilerOptions: CompilerOptions): Compiled {
  const text = source.replace(/^#!/, "//").replace(SOURCE_MAP_COMMENT, "");
  const options = { loader: LOADERS[extname(file)] ?? "js", tsconfigRaw: { compilerOptions } };
  try {
    const plain = transform(text, options);
    const hasExports = lex(plain.code)[1].length > 0;
    // In this format all exports are gathered into one clause at the end.
    return toFunctionBody(hasExports ? transform(text, { ...options, format: "esm" }) : plain, hasExports);
  } catch (error) {
    const { errors } = error as { errors?: Message[] };
    if (errors?.length) throw new PlinthError(errors.map((message) => syntaxError(file, message)));
    throw new PlinthError(`the file cannot be compiled: ${messageOf(error)}`, { source: { file } });
  }
}

/** Takes the module syntax out of esbuild's output, whose form is regular, without moving anything else. */
function toFunctionBody(stripped: TransformResult, hasExports: boolean): Compiled {
  const [imports, , , esm] = lex(stripped.code);
  const links: Link[] = [];
  const define: Record<string, string> = { "import.meta": NAMES.meta };
  let code = "";
  for (const entry of imports.toSorted((a, b) => a.ss - b.ss)) {
    if (entry.d === IMPORT_META) continue;
    code += stripped.code.slice(code.length, entry.ss);
    if (entry.d === STATIC) {
      addLinks(stripped.code, entry, links, define);
      code += stripped.code.slice(entry.ss, entry.se).replace(/[^\n]/g, " ");
    } else code += NAMES.load;
  }
  code += stripped.code.slice(code.length);
  code = captureTopLevelCalls(code, (probed) => lex(probed)[0].map(({ ss }) => ss));
  if (hasExports) code = withExportsFunction(code);

  // `define` respects scopes, so each use of an imported name becomes a read from its module, and stays live.
  const result = esm ? transform(code.replace(/^export \{\};$/m, ""), { define }) : { ...stripped, code };
  const { mappings } = JSON.parse(result.map) as { mappings: string };
  return {
    code: result.code.slice(0, result.code.lastIndexOf("//# sourceMappingURL=")),
    mappings,
    esm,
    hasExports,
    links: withReads(links, result.code),
  };
}

// It starts only where a word does, or a long run of letters in a string would take quadratic time.
const READ = /(?<![\w$])([\w$]+\$\d+\$)\.([\p{ID_Continue}$]+)/gu;

function withReads(links: readonly Link[], code: string): Link[] {
  const reads = new Map(links.map(({ variable }) => [variable, new Set<string>()]));
  const [body = ""] = code.split(`function ${NAMES.exports}()`);
  for (const [, variable = "", name = ""] of body.matchAll(READ)) reads.get(variable)?.add(name);
  return links.map((link) => (link.use === "names" ? { ...link, reads: [...(reads.get(link.variable) ?? [])] } : link));
}

const NAME = String.raw`("(?:[^"\\]|\\.)*"|[^\s,{}"]+)`;
const RENAMING = new RegExp(`${NAME}(?: as ${NAME})?`, "g");

/** The pairs in `a, b as c`. */
function renamings(list: string): [string, string][] {
  return [...list.matchAll(RENAMING)].map(([, from = "", to = from]) => [from, to]);
}

function addLinks(code: string, entry: ImportSpecifier, links: Link[], define: Record<string, string>): void {
  const specifier = entry.n ?? "";
  const link = (use: Link["use"], name?: string): string => {
    // Node quotes this name in messages such as "x is not a function".
    const variable = name ?? `${specifier.replace(/^.*\/|\.\w+$/g, "").replace(/^(?=\d)|\W/g, "_")}$${links.length}$`;
    links.push({ specifier, use, variable });
    return variable;
  };
  const head = code.slice(entry.ss, entry.s - 1);
  if (head.startsWith("export")) return void link("reexport");

  const defaultName = /^import ([^\s,{*]+)/.exec(head)?.[1];
  const namespace = /\* as (\S+) from $/.exec(head)?.[1];
  const names = renamings(/\{(.*)\}/s.exec(head)?.[1] ?? "");
  if (defaultName) names.push(["default", defaultName]);
  if (namespace || names.length === 0) link("namespace", namespace);
  const variables: Partial<Record<Link["use"], string>> = {};
  for (const [imported, local] of names) {
    const use = imported === "default" ? "default" : "names";
    variables[use] ??= link(use);
    if (imported.startsWith('"')) throw new Error(`the name ${imported} can be imported only with \`import * as\``);
    define[local] = `${variables[use]}.${imported}`;
  }
}

function withExportsFunction(code: string): string {
  const start = code.lastIndexOf("\nexport {") + 1;
  const end = code.indexOf("};\n", start) + 2;
  const getters = renamings(code.slice(start + "export".length, end - 1)).map(
    ([local, exported]) => `[${exported.startsWith('"') ? exported : JSON.stringify(exported)}, () => ${local}]`,
  );
  return `${code.slice(0, start)}function ${NAMES.exports}() { return [${getters.join(", ")}]; }${code.slice(end)}`;
}

const MAX_SNIPPET_WIDTH = 160;

function syntaxError(file: string, { text, location }: Message): Diagnostic {
  const message = `syntax error: ${text.charAt(0).toLowerCase()}${text.slice(1)}`;
  if (!location) return { severity: "error", message, source: { file } };
  // esbuild counts columns in bytes.
  const before = Buffer.from(location.lineText).subarray(0, location.column).toString();
  const from = Math.max(0, before.length - MAX_SNIPPET_WIDTH / 2);
  const gutter = String(location.line);
  const detail = [
    `${gutter} | ${location.lineText.slice(from, from + MAX_SNIPPET_WIDTH).replaceAll("\t", " ")}`,
    `${" ".repeat(gutter.length)} | ${" ".repeat(before.length - from)}^`,
  ].join("\n");
  return { severity: "error", message, detail, source: { file, line: location.line, column: before.length + 1 } };
}
