// Builds small archives in memory, including ones that well-behaved tools refuse to write.
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { ZipFile } from "yazl";

export interface Entry {
  name: string;
  content?: string | Buffer;
  mode?: number;
  symlink?: string;
  hardlink?: string;
}

export async function zipOf(entries: Entry[]) {
  const zip = new ZipFile();
  // yazl refuses names that escape, so each goes in under a stand-in of its length, which is then overwritten.
  const standIn = (name: string, index: number) => `${index}`.padEnd(Buffer.byteLength(name), "~");
  const escapes = (name: string) => name.startsWith("/") || name.includes("..");
  entries.forEach(({ name, content = "", mode = 0o644, symlink }, index) => {
    const options = { mode: symlink ? 0o120777 : 0o100000 | mode, mtime: new Date(2020, 0), compress: false };
    if (name.endsWith("/")) zip.addEmptyDirectory(name, { mtime: options.mtime });
    else zip.addBuffer(Buffer.from(symlink ?? content), escapes(name) ? standIn(name, index) : name, options);
  });
  zip.end();
  let text = (await buffer(zip.outputStream)).toString("latin1");
  entries.forEach(({ name }, index) => {
    if (escapes(name)) text = text.replaceAll(standIn(name, index), name);
  });
  return Buffer.from(text, "latin1");
}

export async function tarballOf(entries: Entry[]) {
  const blocks = entries.flatMap(({ name, content = "", mode = 0o644, symlink, hardlink }) => {
    const body = Buffer.from(content);
    const type = symlink ? "SymbolicLink" : hardlink ? "Link" : "File";
    const header = new Header({ path: name, mode, size: body.length, type, linkpath: symlink ?? hardlink });
    header.encode();
    return [header.block!, body, Buffer.alloc(-body.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}
