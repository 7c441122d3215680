import { randomBytes } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, open, readdir, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream";
import { crc32, createGunzip } from "node:zlib";
import type { ReadEntry } from "tar";
import { unlessMissing } from "../../host/files.ts";
import { codeOf, messageOf, PlinthError } from "../../model/diagnostic.ts";
import { ConfinedFolder, type UnpackLimits } from "./confined-folder.ts";

export interface UnpackOptions extends Partial<UnpackLimits> {
  /** How messages name the archive. By default, its path. */
  readonly label?: string;
  readonly signal?: AbortSignal;
  /** Checks or completes the unpacked folder before anyone else can see it. If it throws, nothing is kept. */
  readonly prepare?: (draft: string) => Promise<void>;
}

/**
 * Unpacks a zip or tar.gz file, told apart by content, as the new folder `destination`. That appears whole or not at
 * all; if another process gets there first, its copy is kept.
 */
export function unpackArchive(archive: string, destination: string, options: UnpackOptions = {}): Promise<void> {
  const { maxBytes = 8e9, maxEntries = 500_000, label = archive, signal } = options;
  return publishFolder(destination, async (draft) => {
    const folder = new ConfinedFolder(draft, { maxBytes, maxEntries });
    try {
      await (await readerFor(archive))(archive, folder, signal);
      folder.finish();
    } catch (error) {
      signal?.throwIfAborted();
      throw new PlinthError(`could not unpack ${label}: ${messageOf(error)}`, { hint: "Nothing from it was kept." });
    } finally {
      folder.close();
    }
    await options.prepare?.(draft);
  });
}

/** Lets `fill` fill a hidden folder, then gives that its name, unless a folder with content has the name already. */
async function publishFolder(destination: string, fill: (draft: string) => Promise<void>): Promise<void> {
  const draft = draftBeside(destination);
  await mkdir(draft, { recursive: true });
  await removeAbandonedDrafts(dirname(draft));
  try {
    await fill(draft);
    await rename(draft, destination).catch((error: unknown) => {
      if (codeOf(error) !== "ENOTEMPTY" && codeOf(error) !== "EEXIST") throw error;
    });
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/** A hidden, unused path on the same file system. */
export function draftBeside(path: string): string {
  return join(dirname(path), `.${basename(path)}.${randomBytes(6).toString("hex")}.tmp`);
}

const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/** A process that is killed leaves its draft behind, and that can be a gigabyte. */
export async function removeAbandonedDrafts(folder: string): Promise<void> {
  for (const name of (await readdir(folder)).filter((each) => /^\..+\.[0-9a-f]{12}\.tmp$/.test(each))) {
    const changedAt = (await unlessMissing(stat(join(folder, name))))?.mtimeMs ?? Date.now();
    if (Date.now() - changedAt > ABANDONED_AFTER_MS) await rm(join(folder, name), { recursive: true, force: true });
  }
}

type Reader = (archive: string, folder: ConfinedFolder, signal: AbortSignal | undefined) => Promise<void>;

async function readerFor(archive: string): Promise<Reader> {
  const file = await open(archive);
  const { buffer: magic } = await file.read(Buffer.alloc(2)).finally(() => file.close());
  if (magic.toString("latin1") === "PK") return readZip;
  if (magic.toString("hex") === "1f8b") return readTarball;
  throw new Error("it is neither a zip nor a tar.gz file");
}

const FILE_TYPE_MASK = 0o170000;
const SYMBOLIC_LINK = 0o120000;
const MAX_LINK_LENGTH = 4096;

const readZip: Reader = async (archive, folder, signal) => {
  const { default: yauzl } = await import("yauzl");
  // yauzl's own check of names is left on; ours, which also covers links, follows it.
  const zip = await yauzl.openPromise(archive);
  for await (const entry of zip.eachEntry()) {
    const mode = entry.externalFileAttributes >>> 16;
    if (entry.fileName.endsWith("/")) {
      folder.addDirectory(entry.fileName);
      continue;
    }
    const isLink = (mode & FILE_TYPE_MASK) === SYMBOLIC_LINK && entry.uncompressedSize <= MAX_LINK_LENGTH;
    const target: Buffer[] = [];
    let checksum = 0;
    if (!isLink) folder.addFile(entry.fileName, mode);
    for await (const chunk of (await zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
      signal?.throwIfAborted();
      checksum = crc32(chunk, checksum);
      if (isLink) target.push(chunk);
      else folder.write(chunk);
    }
    if (checksum !== entry.crc32) throw new Error(`the entry ${JSON.stringify(entry.fileName)} is damaged`);
    if (isLink) folder.addSymbolicLink(entry.fileName, Buffer.concat(target).toString());
  }
};

const readTarball: Reader = async (archive, folder, signal) => {
  const { Parser } = await import("tar/parse");
  // Entries are consumed as they are parsed, so a failure in one is thrown by `write`.
  const parser = new Parser({ strict: true, onReadEntry: (entry) => addTarEntry(entry, folder) });
  // The pipeline's failures come out of the loop, as those of its last stream.
  const tar = pipeline(createReadStream(archive, { signal }), createGunzip({ chunkSize: 1 << 18 }), () => {});
  for await (const chunk of tar) parser.write(chunk);
  parser.end();
};

function addTarEntry(entry: ReadEntry, folder: ConfinedFolder): void {
  if (entry.type === "File" || entry.type === "OldFile" || entry.type === "ContiguousFile") {
    folder.addFile(entry.path, entry.mode ?? 0);
    entry.on("data", (chunk) => folder.write(chunk));
    return;
  }
  if (entry.type === "Directory") folder.addDirectory(entry.path);
  else if (entry.type === "SymbolicLink") folder.addSymbolicLink(entry.path, entry.linkpath ?? "");
  else if (entry.type === "Link") folder.addHardLink(entry.path, entry.linkpath ?? "");
  else throw new Error(`the entry ${JSON.stringify(entry.path)} is a ${entry.type}, not a file, folder or link`);
  entry.resume();
}
