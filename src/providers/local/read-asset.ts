import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { codeOf, messageOf, PlinthError } from "../../model/diagnostic.ts";
import type { AssetValue } from "../../model/value.ts";
import type { HandlerContext } from "../../sdk/package/context.ts";

export async function readAsset({ source }: AssetValue, context: HandlerContext): Promise<Uint8Array> {
  if ("text" in source) return Buffer.from(source.text);
  try {
    return "path" in source
      ? await readFile(resolve(context.directory, source.path))
      : await download(source.uri, context);
  } catch (error) {
    // A URL's query and user part often hold credentials.
    const name = "path" in source ? source.path : source.uri.replace(/\/\/[^/]*@/, "//").replace(/\?.*/, "");
    const reason =
      codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error).replaceAll(/\S+:\/\/\S+/g, name);
    throw new PlinthError(`the asset ${JSON.stringify(name)} cannot be read: ${reason}`, { path: ["source"] });
  }
}

async function download(uri: string, { signal }: HandlerContext): Promise<Uint8Array> {
  const url = new URL(uri);
  if (url.protocol === "file:") return readFile(url);
  if (url.protocol !== "http:" && url.protocol !== "https:") throw new Error("only file, http and https are supported");
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
