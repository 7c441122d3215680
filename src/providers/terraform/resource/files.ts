// A program may give an asset or an archive where the provider wants the path of a file.
import { rmSync } from "node:fs";
import { lstat, mkdir, readdir, readFile, rm, stat, symlink, writeFile } from "node:fs/promises";
import { dirname, join, posix, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { unlessMissing, writeAtomically } from "../../../host/files.ts";
import { type SecretFile, writeSecretFile } from "../../../host/secret-file.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import {
  type ArchiveValue,
  type AssetValue,
  isArchive,
  isAsset,
  isSecret,
  own,
  unwrapSecret,
  type Value,
  type ValueMap,
} from "../../../model/value.ts";
import type { Member } from "../schema/catalog.ts";

type File = AssetValue | ArchiveValue;
type Entry = readonly [name: string, content: Buffer];

/** Relative to the project, where the provider runs, so that the state is the same on every machine. */
const FOLDER = ".plinth/assets";
/** Longer than any one operation, in this run or in another stack's. */
const KEPT_MS = 24 * 60 * 60 * 1000;
const ZIP = /\.(zip|jar)$/i;
const PACKED = /\.(tar|tgz|tar\.gz)$/i;

interface FileInput {
  readonly name: string;
  readonly file: File;
  readonly path: string;
  readonly isSecret: boolean;
}

interface Copy {
  /** How many calls are using it. */
  readers: number;
  readonly written: Promise<SecretFile | undefined>;
  secret?: SecretFile | undefined;
}

/** By path. Equal content shares one. */
const copies = new Map<string, Copy>();

export const isFile = (value: Value): boolean => isAsset(unwrapSecret(value)) || isArchive(unwrapSecret(value));

/** The inputs with a path in place of each asset. The path holds the content's hash, so new content is a change. */
export function withPaths(member: Member, inputs: ValueMap): ValueMap {
  const paths = filesIn(member, inputs).map(({ name, path }) => [name, path]);
  return paths.length > 0 ? { ...inputs, ...Object.fromEntries(paths) } : inputs;
}

/** The paths that {@link withPaths} gives the assets among inputs that were applied earlier. It refuses none. */
export function pathsOfApplied({ fileInputs = [] }: Member, inputs: ValueMap): ValueMap {
  const paths = fileInputs.flatMap((name) => {
    const file = unwrapSecret(own(inputs, name));
    return (isAsset(file) || isArchive(file)) && file.hash ? [[name, pathOf(file)]] : [];
  });
  return Object.fromEntries(paths);
}

const pathOf = (file: File): string => `${FOLDER}/${file.hash}${isArchive(file) ? ".zip" : ""}`;

/** Runs `work` with each asset where {@link withPaths} said. The copy of a secret one lasts no longer than that. */
export async function usingFiles<T>(
  member: Member,
  inputs: ValueMap,
  directory: string,
  work: () => Promise<T>,
): Promise<T> {
  const used: [path: string, copy: Copy][] = [];
  try {
    for (const input of filesIn(member, inputs)) {
      const path = join(directory, input.path);
      const copy = copies.get(path) ?? { readers: 0, written: writeCopy(input, path, directory) };
      copies.set(path, copy);
      copy.readers++;
      used.push([path, copy]);
      copy.secret = await copy.written;
    }
    return await work();
  } finally {
    for (const [path, copy] of used) release(path, copy);
  }
}

/** Synchronous, so that no other call can write the file in between. */
function release(path: string, copy: Copy): void {
  if (--copy.readers > 0) return;
  copies.delete(path);
  if (!copy.secret) return;
  rmSync(path, { force: true });
  copy.secret.remove();
}

/** Secret content stays out of the project's folder, which gets a link to it. */
async function writeCopy(input: FileInput, path: string, directory: string): Promise<SecretFile | undefined> {
  await mkdir(dirname(path), { recursive: true });
  await removeOld(dirname(path));
  await writeFile(join(dirname(path), ".gitignore"), "*\n");
  const content = await contentOf(input.file, directory);
  if (!input.isSecret) return void (await writeAtomically(path, content, { mode: 0o600, durable: false }));
  const secret = writeSecretFile(content);
  try {
    await rm(path, { force: true });
    await symlink(secret.path, path);
    return secret;
  } catch (error) {
    secret.remove();
    throw error;
  }
}

function filesIn({ fileInputs = [] }: Member, inputs: ValueMap): FileInput[] {
  return fileInputs.flatMap((name) => {
    const given = own(inputs, name) ?? null;
    const file = unwrapSecret(given);
    if (!isAsset(file) && !isArchive(file)) return [];
    if (!file.hash || ("path" in file.source && isArchive(file) && PACKED.test(file.source.path))) {
      throw new PlinthError(
        `${name} is remote, a tar file, or an archive with a packed archive inside, which is not supported`,
        { path: [name], hint: "Use text, a local file, a folder or a zip file." },
      );
    }
    return { name, file, path: pathOf(file), isSecret: isSecret(given) };
  });
}

async function removeOld(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const written = (await unlessMissing(lstat(join(folder, name))))?.mtimeMs ?? Date.now();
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
