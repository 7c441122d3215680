// Built into each executable of dist/bin, apart from the bundle that it loads. Node 20 has no code cache of its own.
import { readFileSync } from "node:fs";
import { createRequire, Module } from "node:module";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";
import { writeCacheFile } from "./cache-file.ts";

const CHECKSUM_BYTES = 4;
const WRAPPER_START = Buffer.from("(function (exports, require, module, __filename) {");
const WRAPPER_END = Buffer.from("\n})");

interface Loaded {
  readonly exports: unknown;
  /** Present if there was no usable cache. Writes one now, and not when the process ends. */
  readonly writeCacheNow?: () => void;
}

/**
 * `require` for a large CommonJS file, with the code that V8 compiled in an earlier process. Compiling is most of what
 * a short command does. The cache at `path` is written when the first process ends, and holds the functions that it ran.
 */
export function requireCached(file: string, path: string): Loaded {
  const cachedData = readCache(path);
  // The build keeps the file to ASCII, and Node holds a long Latin-1 text outside the heap.
  const source = Buffer.concat([WRAPPER_START, readFileSync(file), WRAPPER_END]).toString("latin1");
  const script = new Script(source, { filename: file, cachedData });

  const require = createRequire(file);
  const module = Object.assign(new Module(file), { filename: file, loaded: true });
  // So that a program which imports the package gets this same copy.
  require.cache[file] = module;
  script.runInThisContext()(module.exports, require, module, file);
  if (cachedData && !script.cachedDataRejected) return { exports: module.exports };

  const writeCacheNow = (): void => {
    process.off("exit", writeCacheNow);
    writeCache(path, script);
  };
  process.on("exit", writeCacheNow);
  return { exports: module.exports, writeCacheNow };
}

/** V8 checks that a cache is from its own version, and would crash on one that is damaged. */
function readCache(path: string): Buffer | undefined {
  try {
    const bytes = readFileSync(path);
    const data = bytes.subarray(CHECKSUM_BYTES);
    return bytes.readUInt32BE() === crc32(data) ? data : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(path: string, script: Script): void {
  const data = script.createCachedData();
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32BE(crc32(data));
  writeCacheFile(path, Buffer.concat([checksum, data]));
}
