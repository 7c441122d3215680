import { randomBytes } from "node:crypto";
import { link, open, readFile, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { codeOf } from "../model/diagnostic.ts";

/** Turns "no such file" into `undefined`. */
export async function unlessMissing<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

export function readTextIfPresent(path: string): Promise<string | undefined> {
  return unlessMissing(readFile(path, "utf8")).catch((error: unknown) => Promise.reject(withPath(error, path)));
}

/** Node's errors from reading or writing an open file do not say which file it is. */
export function withPath(error: unknown, path: string): unknown {
  if (!(error instanceof Error && "syscall" in error)) return error;
  if (!("path" in error)) error.message += ` '${path}'`;
  return Object.assign(error, { path });
}

export interface WriteOptions {
  readonly mode?: number;
  /** Set to false where a power cut may lose the file. Readers still never see half of it. */
  readonly durable?: boolean;
  /** Called just before the file takes its place. If it throws, nothing changes. */
  readonly lastCheck?: () => void;
}

/** Replaces a file so that a crash or a full disk leaves either the old content or the new. */
export async function writeAtomically(
  path: string,
  content: string | Uint8Array,
  options: WriteOptions = {},
): Promise<void> {
  await publish(path, content, options, rename);
}

/** Makes a file, whole, unless it exists. Of several processes that race, exactly one gets `true`. */
export async function createExclusively(
  path: string,
  content: string | Uint8Array,
  options: WriteOptions = {},
): Promise<boolean> {
  try {
    await publish(path, content, options, link);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  }
}

async function publish(
  path: string,
  content: string | Uint8Array,
  { mode, durable = true, lastCheck }: WriteOptions,
  move: (from: string, to: string) => Promise<void>,
): Promise<void> {
  const draft = `${path}.${randomBytes(6).toString("hex")}.tmp`;
  try {
    const file = await open(draft, "wx", mode);
    try {
      await file.writeFile(content);
      if (durable) await file.sync();
    } finally {
      await file.close();
    }
    lastCheck?.();
    await move(draft, path);
  } catch (error) {
    throw withPath(error, path);
  } finally {
    await rm(draft, { force: true });
  }
  if (durable) await syncDirectory(dirname(path));
}

/** A new name is durable only once its folder is synced. */
export async function syncDirectory(path: string): Promise<void> {
  const directory = await open(path, "r");
  try {
    await directory.sync();
  } finally {
    await directory.close();
  }
}
