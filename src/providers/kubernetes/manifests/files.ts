// Manifests from paths, globs and URLs.
import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { displayUrl, fetchBytes } from "../../../host/http/download.ts";
import { decodeText } from "../../../host/text.ts";
import { messageOf, PlinthError } from "../../../model/diagnostic.ts";
import { type Document, MAX_MANIFEST_BYTES, parseDocuments, tooLarge } from "./parse.ts";
import type { Reader } from "./reader.ts";

const isUrl = (text: string): boolean => /^https?:\/\//i.test(text);

export async function readManifestFile(name: string, reader: Reader): Promise<Document[]> {
  const documents = await documentsIn(name, reader);
  // A failed export leaves an empty file, and deploying that deletes what the file used to hold.
  if (documents.length === 0) reader.warn(`${isUrl(name) ? displayUrl(new URL(name)) : name} holds no objects`);
  return documents;
}

async function documentsIn(name: string, reader: Reader): Promise<Document[]> {
  if (isUrl(name)) {
    if (!URL.canParse(name)) throw new PlinthError("a manifest's URL is not valid");
    const origin = { label: displayUrl(new URL(name)) };
    const { bytes } = await fetchBytes(name, {
      environment: reader.environment,
      signal: reader.signal,
      maxBytes: MAX_MANIFEST_BYTES,
    });
    return parseDocuments(decodeText(bytes, origin.label), origin);
  }
  const file = resolve(reader.directory, name);
  const origin = { label: name, file };
  const status = await stat(file).catch(() => undefined);
  if (!status) throw new PlinthError(`there is no manifest file ${name}`, { hint: `It was looked for at ${file}.` });
  if (!status.isFile())
    throw new PlinthError(`${name} is not a file`, {
      hint: `For a folder's manifests, write a glob such as ${name.replace(/\/$/, "")}/*.yaml.`,
    });
  if (status.size > MAX_MANIFEST_BYTES) throw tooLarge(origin);
  const bytes = await readFile(file).catch((error) => {
    throw new PlinthError(`${name} cannot be read: ${messageOf(error)}`);
  });
  return parseDocuments(decodeText(bytes, file), origin);
}

/** A file that several patterns match is read once. */
export async function readManifestFiles(patterns: readonly string[], reader: Reader): Promise<Document[]> {
  const files = new Map<string, Document[]>();
  for (const pattern of patterns) {
    for (const name of await expand(pattern, reader)) {
      const key = isUrl(name) ? name : resolve(reader.directory, name);
      if (!files.has(key)) files.set(key, await readManifestFile(name, reader));
    }
  }
  return [...files.values()].flat();
}

async function expand(pattern: string, { directory, warn }: Reader): Promise<string[]> {
  if (isUrl(pattern) || !/[*?[{]/.test(pattern) || (await stat(resolve(directory, pattern)).catch(() => false)))
    return [pattern];
  const { glob } = await import("tinyglobby");
  const names = await glob(pattern, { cwd: directory, expandDirectories: false, absolute: pattern.startsWith("/") });
  if (names.length === 0) warn(`no file matches ${pattern}`);
  return names.sort();
}
