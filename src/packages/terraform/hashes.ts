// The two hashes of Terraform's lock files: `zh:` is the SHA-256 of a package's zip file, and `h1:` covers the names
// and contents of the files in it, so it also fits an unpacked copy.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { readTextIfPresent, writeAtomically } from "../../host/files.ts";

/** By platform, such as `linux_amd64`. */
export type PlatformHashes = { readonly [platform: string]: readonly string[] };

export const CONTENT_HASH = /^h1:[A-Za-z0-9+/]{43}=$/;

export async function sha256OfFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk);
  return hash.digest("hex");
}

/**
 * The `h1:` hash of a folder. A provider can be a gigabyte, so the answer is remembered in `memos` under the files'
 * identities and times. Those include the time of last change, which no program can set back.
 */
export async function contentHash(folder: string, memos: string): Promise<string> {
  const files = await filesIn(folder);
  const memo = join(memos, createHash("sha256").update(JSON.stringify(files)).digest("hex"));
  const remembered = await readTextIfPresent(memo);
  if (remembered !== undefined && CONTENT_HASH.test(remembered)) return remembered;

  const summary = createHash("sha256");
  for (const { name } of files) summary.update(`${await sha256OfFile(join(folder, name))}  ${name}\n`);
  const hash = `h1:${summary.digest("base64")}`;
  await mkdir(memos, { recursive: true });
  await writeAtomically(memo, hash, { durable: false });
  return hash;
}

async function filesIn(folder: string): Promise<{ name: string; stamp: string }[]> {
  const names = await readdir(folder, { recursive: true });
  const files = [];
  for (const name of names.sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)))) {
    const info = await stat(join(folder, name), { bigint: true });
    if (info.isFile()) files.push({ name, stamp: [info.dev, info.ino, info.size, info.mtimeNs, info.ctimeNs].join() });
  }
  return files;
}

/** Every kind of hash that both sides have must agree. `unverifiable`: they have no kind in common. */
export function compareHashes(
  actual: readonly string[],
  pinned: readonly string[],
): "match" | "mismatch" | "unverifiable" {
  const comparable = actual.filter((hash) => pinned.some((pin) => pin.startsWith(hash.slice(0, 3))));
  if (comparable.length === 0) return "unverifiable";
  return comparable.every((hash) => pinned.includes(hash)) ? "match" : "mismatch";
}

export function mergeHashes(...all: readonly PlatformHashes[]): PlatformHashes {
  const merged = new Map<string, string[]>();
  for (const [platform, hashes] of all.flatMap((each) => Object.entries(each)))
    merged.set(platform, [...new Set([...(merged.get(platform) ?? []), ...hashes])].sort());
  return Object.fromEntries(merged);
}
