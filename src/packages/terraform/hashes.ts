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
export const ARCHIVE_HASH = /^zh:[0-9a-f]{64}$/;

export function sha256OfFile(path: string): Promise<string> {
  return sha256Of(createReadStream(path, { highWaterMark: 1 << 20 }));
}

async function sha256Of(chunks: AsyncIterable<Buffer>): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest("hex");
}

const inByteOrder = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** From the SHA-256 of each file, by its name. */
function summarize(digests: ReadonlyMap<string, string>): string {
  const lines = [...digests.keys()].sort(inByteOrder).map((name) => `${digests.get(name)}  ${name}\n`);
  return `h1:${createHash("sha256").update(lines.join("")).digest("base64")}`;
}

/**
 * Terraform's `h1:` hash of a zip file counts the entries for folders too, and so differs from that of the unpacked
 * files. Registries and mirrors publish this one. `undefined` if the file has no such entries.
 */
export async function zipContentHash(path: string): Promise<string | undefined> {
  const { default: yauzl } = await import("yauzl");
  const zip = await yauzl.openPromise(path, { autoClose: false }).catch(() => undefined);
  if (!zip) return undefined;
  try {
    const entries = [];
    for await (const entry of zip.eachEntry()) entries.push(entry);
    if (!entries.some(({ fileName }) => fileName.endsWith("/"))) return undefined;
    const digests = new Map<string, string>();
    for (const entry of entries) digests.set(entry.fileName, await sha256Of(await zip.openReadStreamPromise(entry)));
    return summarize(digests);
  } finally {
    zip.close();
  }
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

  const digests = new Map<string, string>();
  for (const { name } of files) digests.set(name, await sha256OfFile(join(folder, name)));
  const hash = summarize(digests);
  await mkdir(memos, { recursive: true });
  await writeAtomically(memo, hash, { durable: false });
  return hash;
}

async function filesIn(folder: string): Promise<{ name: string; stamp: string }[]> {
  const names = await readdir(folder, { recursive: true });
  const files = [];
  for (const name of names.sort(inByteOrder)) {
    const info = await stat(join(folder, name), { bigint: true });
    if (info.isFile()) files.push({ name, stamp: [info.dev, info.ino, info.size, info.mtimeNs, info.ctimeNs].join() });
  }
  return files;
}

/** A package can have two `h1:` hashes, so each kind that both sides have must agree once. `unverifiable`: there is none. */
export function compareHashes(
  actual: readonly string[],
  pinned: readonly string[],
): "match" | "mismatch" | "unverifiable" {
  const ofKind = (hashes: readonly string[], kind: string): string[] => hashes.filter((hash) => hash.startsWith(kind));
  const kinds = ["h1:", "zh:"].filter((kind) => ofKind(actual, kind).length > 0 && ofKind(pinned, kind).length > 0);
  if (kinds.length === 0) return "unverifiable";
  return kinds.every((kind) => ofKind(actual, kind).some((hash) => pinned.includes(hash))) ? "match" : "mismatch";
}

export function mergeHashes(...all: readonly PlatformHashes[]): PlatformHashes {
  const merged = new Map<string, string[]>();
  for (const [platform, hashes] of all.flatMap((each) => Object.entries(each)))
    merged.set(platform, [...new Set([...(merged.get(platform) ?? []), ...hashes])].sort());
  return Object.fromEntries(merged);
}
