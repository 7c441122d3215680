import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const KEPT_MS = 14 * 86_400_000;

const swept = new Set<string>();

/**
 * Adds an entry to a folder of things that can be made again, and clears out the old ones. The folder is private, since
 * users' source may hold secrets.
 */
export function writeCacheFile(path: string, content: string | Uint8Array): void {
  const folder = dirname(path);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const draft = `${path}.${process.pid}-${Math.random().toString(16).slice(2)}.tmp`;
    writeFileSync(draft, content, { mode: 0o600 });
    renameSync(draft, path);
    if (swept.has(folder)) return;
    swept.add(folder);
    for (const other of readdirSync(folder).map((name) => join(folder, name)))
      if (statSync(other).mtimeMs < Date.now() - KEPT_MS) rmSync(other);
  } catch {
    // Without a cache, commands are only slower.
  }
}
