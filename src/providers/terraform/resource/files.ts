// Pulumi's SDKs take an asset or an archive in a few places where the provider wants the path of a file.
import { mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join, posix, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { unlessMissing, writeAtomically } from "../../../host/files.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import {
  type ArchiveValue,
  type AssetValue,
  isArchive,
  isAsset,
  own,
  unwrapSecret,
  type ValueMap,
} from "../../../model/value.ts";
import { containsSecret } from "../../../model/value-walk.ts";
import type { Member } from "../schema/catalog.ts";

type File = AssetValue | ArchiveValue;
type Entry = readonly [name: string, content: Buffer];

/** Relative to the project, where the provider runs, so that the state is the same on every machine. */
const FOLDER = ".plinth/assets";
/** Longer than any one operation, in this run or in another stack's. */
const KEPT_MS = 24 * 60 * 60 * 1000;
const ZIP = /\.(zip|jar)$/i;
const PACKED = /\.(tar|tgz|tar\.gz)$/i;

/** The inputs with a path in place of the asset. The path holds the content's hash, so new content is a change. */
export function withPath(member: Member, inputs: ValueMap): ValueMap {
  const found = fileIn(member, inputs);
  return found ? { ...inputs, [found.name]: found.path } : inputs;
}

/** Puts the asset where {@link withPath} said. The provider reads it only when it applies, so a preview writes none. */
export async function writeFileOf(member: Member, inputs: ValueMap, directory: string): Promise<void> {
  const found = fileIn(member, inputs);
  if (!found) return;
  const path = join(directory, found.path);
  await mkdir(dirname(path), { recursive: true });
  await removeOld(dirname(path));
  await writeFile(join(dirname(path), ".gitignore"), "*\n");
  await writeAtomically(path, await contentOf(found.file, directory), { mode: 0o600, durable: false });
}

function fileIn({ fileInput: name }: Member, inputs: ValueMap): { name: string; file: File; path: string } | undefined {
  const given = name === undefined ? undefined : own(inputs, name);
  const file = unwrapSecret(given);
  if (name === undefined || given === undefined || !(isAsset(file) || isArchive(file))) return undefined;
  const refuse = (message: string, hint: string): PlinthError => new PlinthError(message, { path: [name], hint });
  if (containsSecret(given)) {
    throw refuse(`${name} is secret, and the provider reads it from a plain file`, "Pass the secret in another input.");
  }
  if (!file.hash || ("path" in file.source && isArchive(file) && PACKED.test(file.source.path))) {
    throw refuse(
      `${name} is remote, a tar file, or an archive with a packed archive inside, which is not supported`,
      "Use text, a local file, a folder or a zip file.",
    );
  }
  return { name, file, path: `${FOLDER}/${file.hash}${isArchive(file) ? ".zip" : ""}` };
}

async function removeOld(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const written = (await unlessMissing(stat(join(folder, name))))?.mtimeMs ?? Date.now();
    if (Date.now() - written > KEPT_MS) await rm(join(folder, name), { force: true });
  }
}

function locationOf({ source }: File, directory: string): string {
  return "uri" in source ? fileURLToPath(source.uri) : resolve(directory, "path" in source ? source.path : "");
}

async function contentOf(file: File, directory: string): Promise<Buffer> {
  if ("text" in file.source) return Buffer.from(file.source.text);
  const location = locationOf(file, directory);
  if (isAsset(file)) return readFile(location);
  if ("assets" in file.source || (await stat(location)).isDirectory()) return zip(await entriesOf(file, directory, ""));
  if (ZIP.test(location)) return readFile(location);
  throw new PlinthError(`the archive ${location} is neither a folder nor a zip file`);
}

async function entriesOf(file: File, directory: string, name: string): Promise<Entry[]> {
  if (isAsset(file)) return [[name, await contentOf(file, directory)]];
  if (!("assets" in file.source)) return entriesIn(locationOf(file, directory), name);
  const members = Object.entries(file.source.assets);
  return (await Promise.all(members.map(([key, each]) => entriesOf(each, directory, posix.join(name, key))))).flat();
}

/** The same files as the engine hashed: links to folders, and the tools' own folders, are left out. */
async function entriesIn(folder: string, prefix: string): Promise<Entry[]> {
  const entries: Entry[][] = [];
  for (const child of await readdir(folder, { withFileTypes: true })) {
    if ([".pulumi", ".plinth"].includes(child.name)) continue;
    const [path, name] = [join(folder, child.name), posix.join(prefix, child.name)];
    if (child.isDirectory()) entries.push(await entriesIn(path, name));
    else if ((await stat(path)).isFile()) entries.push([[name, await readFile(path)]]);
  }
  return entries.flat();
}

/** Equal content gives equal bytes. Every file is executable, since an archive's hash says nothing of modes. */
async function zip(entries: Entry[]): Promise<Buffer> {
  const archive = new (await import("yazl")).default.ZipFile();
  const options = { mode: 0o100755, mtime: new Date(1990, 0, 1), forceDosTimestamp: true };
  for (const [name, content] of entries.sort(([a], [b]) => (a < b ? -1 : 1))) archive.addBuffer(content, name, options);
  archive.end();
  return buffer(archive.outputStream);
}
