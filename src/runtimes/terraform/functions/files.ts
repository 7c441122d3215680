// Functions of paths and files.
import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { posix, resolve } from "node:path";
import { boolType, boolValue, setType, setValue, stringType, stringValue } from "../values/index.ts";
import { define, type Functions, stringParam, textFunction } from "./define.ts";
import { FunctionError, type FunctionHost, type TfFunction } from "./function.ts";
import { DIGESTS } from "./hashes.ts";
import { glob } from "./libraries.ts";

/** Without `.`, `..`, doubled slashes or a slash at the end. */
const clean = (path: string): string => posix.normalize(path).replace(/(?<=.)\/$/, "");

function expandHome(path: string): string {
  if (!path.startsWith("~")) return path;
  if (!/^~($|[/\\])/.test(path)) throw new FunctionError("another user's home directory cannot be expanded", 0);
  return clean(posix.join(homedir(), path.slice(1)));
}

export const locate = (path: string, host: FunctionHost): string => resolve(host.baseDirectory, expandHome(path));

const REASONS = new Map([
  ["ENOENT", "there is no such file; functions can only read files that exist before the run starts"],
  ["EISDIR", "the path is a directory, not a file"],
  ["EACCES", "permission to read the file was denied"],
]);

function onFile<T>(path: string, host: FunctionHost, action: (file: string) => T): T {
  const file = locate(path, host);
  try {
    return action(file);
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    throw new FunctionError(REASONS.get(code) ?? `the file cannot be read (${code})`, 0, JSON.stringify(path));
  }
}

const readBytes = (path: string, host: FunctionHost): Buffer => onFile(path, host, (file) => readFileSync(file));

export function readText(path: string, host: FunctionHost): string {
  const bytes = readBytes(path, host);
  if (isUtf8(bytes)) return bytes.toString();
  throw new FunctionError("the file is not UTF-8 text; filebase64() reads any file", 0, JSON.stringify(path));
}

const pathFunction = (run: (path: string, host: FunctionHost) => string): TfFunction =>
  define({
    parameters: [stringParam("path")],
    returns: stringType,
    run: ([path], _, host) => stringValue(run(path.value, host)),
  });

const fileexists = define({
  parameters: [stringParam("path")],
  returns: boolType,
  run([{ value: path }], _, host) {
    const stats = onFile(path, host, (file) => statSync(file, { throwIfNoEntry: false }));
    if (stats && !stats.isFile()) throw new FunctionError("the path is not a regular file", 0, JSON.stringify(path));
    return boolValue(stats !== undefined);
  },
});

/** Only `*`, `**`, `?`, `[...]` and `{a,b}` are special in Terraform's patterns. */
function asGlob(pattern: string): string {
  const bare = pattern.replace(/\\.|\[(?:\\.|[^\]])+\]/g, "").replace(/\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}/g, "");
  if (/[[{]/.test(bare)) throw new FunctionError("a bracket in the pattern is not closed", 1, JSON.stringify(pattern));
  return clean(pattern.replace(/^\/+/, "").replace(/(?<!\\)\{([^{},]*)\}/g, "$1")).replace(
    /\\.|\[(?:\\.|[^\]])+\]|[()!+@|]/g,
    (token) => (token.length === 1 ? `\\${token}` : token.replace(/^\[!/, "[^")),
  );
}

const fileset = define({
  parameters: [stringParam("path"), stringParam("pattern")],
  returns: setType(stringType),
  run([path, pattern], _, host) {
    const options = {
      cwd: resolve(host.baseDirectory, path.value),
      dot: true,
      expandDirectories: false,
      extglob: false,
    };
    return setValue(stringType, glob().globSync(asGlob(pattern.value), options).map(stringValue));
  },
});

export const fileFunctions: Functions = {
  ...Object.fromEntries(
    DIGESTS.map(([name, hash]) => [`file${name}`, pathFunction((path, host) => hash(readBytes(path, host)))]),
  ),
  abspath: pathFunction((path, host) => resolve(host.baseDirectory, path)),
  basename: textFunction(["path"], (path) => posix.basename(path) || (path === "" ? "." : "/")),
  dirname: textFunction(["path"], (path) => clean(path.slice(0, path.lastIndexOf("/") + 1))),
  file: pathFunction(readText),
  filebase64: pathFunction((path, host) => readBytes(path, host).toString("base64")),
  fileexists,
  fileset,
  pathexpand: textFunction(["path"], expandHome),
};
