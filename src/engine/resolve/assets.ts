import { createHash, type Hash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";
import { ArchiveValue, AssetValue, isArchive, isAsset, type Value, type ValueMap } from "../../model/value.ts";
import { rewriteMap, someValue, visitValue } from "../../model/value-walk.ts";

type Content = { readonly text: string } | { readonly file: string };
type Member = readonly [name: string, content: Content];

const lacksHash = (value: Value): value is AssetValue | ArchiveValue =>
  (isAsset(value) || isArchive(value)) && !value.hash;

/**
 * Gives each asset and archive the hash of its content, so that an edited file is a changed input. The hashes are
 * Pulumi's, so that a state from there shows no change. What lies at a remote URL is not fetched: the URL stands for it.
 */
export async function hashAssets(values: ValueMap, directory: string): Promise<ValueMap> {
  if (!someValue(values, lacksHash)) return values;
  const hashed = new Map<Value, Value>();
  for (const [name, property] of Object.entries(values)) {
    const found: (AssetValue | ArchiveValue)[] = [];
    visitValue(property, (value) => {
      if (lacksHash(value)) found.push(value);
    });
    for (const value of found) {
      try {
        hashed.set(value, await withHash(value, directory));
      } catch (error) {
        throw new PlinthError(`an asset in \`${name}\` cannot be read: ${messageOf(error)}`, { path: [name] });
      }
    }
  }
  return rewriteMap(values, (value) => hashed.get(value));
}

async function withHash(value: AssetValue | ArchiveValue, directory: string): Promise<AssetValue | ArchiveValue> {
  const content = contentOf(value, directory);
  const hash = createHash("sha256");
  if (isAsset(value)) return content ? new AssetValue(value.source, (await feed(hash, content)).digest("hex")) : value;

  const members = await membersOf(value, directory, "");
  if (members) await feedTar(hash, members);
  else if (content) await feed(hash, content);
  if (!("assets" in value.source))
    return members || content ? new ArchiveValue(value.source, hash.digest("hex")) : value;
  const inner = Object.entries(value.source.assets).map(
    async ([name, each]) => [name, await withHash(each, directory)] as const,
  );
  const assets = Object.fromEntries(await Promise.all(inner));
  // With a member that cannot be listed, the members' own hashes and URLs are compared instead.
  return new ArchiveValue({ assets }, members && hash.digest("hex"));
}

function contentOf({ source }: AssetValue | ArchiveValue, directory: string): Content | undefined {
  if ("text" in source) return source;
  if ("path" in source) return { file: resolve(directory, source.path) };
  return "uri" in source && source.uri.startsWith("file:") ? { file: fileURLToPath(source.uri) } : undefined;
}

/** The files of an archive in order; `undefined` if some are packed or remote. */
async function membersOf(
  value: AssetValue | ArchiveValue,
  directory: string,
  name: string,
): Promise<Member[] | undefined> {
  const content = contentOf(value, directory);
  if (isAsset(value)) return content && [[name, content]];
  if (content && "file" in content)
    return (await stat(content.file)).isDirectory() ? listFolder(content.file, name) : undefined;
  if (!("assets" in value.source)) return undefined;
  const sorted = Object.entries(value.source.assets).sort(([a], [b]) => (a < b ? -1 : 1));
  const lists = await Promise.all(sorted.map(([key, member]) => membersOf(member, directory, join(name, key))));
  return lists.every((list) => list !== undefined) ? lists.flat() : undefined;
}

/** Links to files count as files, and links to folders are left out. */
async function listFolder(folder: string, prefix: string): Promise<Member[]> {
  const members: Member[][] = [];
  for (const entry of (await readdir(folder, { withFileTypes: true })).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const [file, name] = [join(folder, entry.name), join(prefix, entry.name)];
    if (entry.name === ".pulumi" || entry.name === ".plinth") continue;
    if (entry.isDirectory()) members.push(await listFolder(file, name));
    else if ((await stat(file)).isFile()) members.push([[name, { file }]]);
  }
  return members.flat();
}

async function feed(hash: Hash, content: Content): Promise<Hash> {
  if ("text" in content) return hash.update(content.text);
  for await (const chunk of createReadStream(content.file)) hash.update(chunk as Buffer);
  return hash;
}

const BLOCK = 512;

/** The members as a POSIX tar stream without times or owners. A name past 100 bytes follows its header. */
async function feedTar(hash: Hash, members: readonly Member[]): Promise<void> {
  for (const [name, content] of members) {
    const size = "text" in content ? Buffer.byteLength(content.text) : (await stat(content.file)).size;
    const header = Buffer.alloc(BLOCK);
    const octal = (offset: number, digits: number, value: number): number =>
      header.write(value.toString(8).padStart(digits, "0"), offset);
    header.write(name, 0, 100);
    octal(100, 7, 0o600);
    for (const offset of [108, 116, 329, 337]) octal(offset, 7, 0);
    octal(124, 11, size);
    octal(136, 11, 0);
    header.write("        0", 148);
    header.write("ustar\u000000", 257);
    header.write(
      `${header
        .reduce((sum, byte) => sum + byte, 0)
        .toString(8)
        .padStart(6, "0")}\0`,
      148,
    );
    hash.update(header).update(Buffer.byteLength(name) > 100 ? name : "");
    await feed(hash, content);
    hash.update(Buffer.alloc((BLOCK - (size % BLOCK)) % BLOCK));
  }
  hash.update(Buffer.alloc(2 * BLOCK));
}
