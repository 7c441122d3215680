// Built into each executable of dist/bin, apart from the bundle that it loads. Node 20 has no code cache of its own.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire, Module } from "node:module";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";

const CHECKSUM_BYTES = 4;
const KEPT_MS = 14 * 86_400_000;

/**
 * `require` for a large CommonJS file, with the code that V8 compiled in an earlier process. Compiling is most of what
 * a short command does. The cache at `path` is written when the first process ends, and holds the functions that it ran.
 */
export function requireCached(file: string, path: string): unknown {
  const cachedData = readCache(path);
  const source = `(function (exports, require, module, __filename) {${readFileSync(file, "utf8")}\n})`;
  const script = new Script(source, { filename: file, cachedData });
  if (!cachedData || script.cachedDataRejected) process.once("exit", () => writeCache(path, script));

  const require = createRequire(file);
  const module = Object.assign(new Module(file), { filename: file, loaded: true });
  // So that a program which imports the package gets this same copy.
  require.cache[file] = module;
  script.runInThisContext()(module.exports, require, module, file);
  return module.exports;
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
  const folder = dirname(path);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const data = script.createCachedData();
    const checksum = Buffer.alloc(CHECKSUM_BYTES);
    checksum.writeUInt32BE(crc32(data));
    const draft = `${path}.${process.pid}.tmp`;
    writeFileSync(draft, Buffer.concat([checksum, data]));
    renameSync(draft, path);
    for (const other of readdirSync(folder).map((name) => join(folder, name)))
      if (statSync(other).mtimeMs < Date.now() - KEPT_MS) rmSync(other);
  } catch {
    // Without a cache, commands are only slower.
  }
}
