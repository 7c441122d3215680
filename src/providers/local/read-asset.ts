import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { codeOf, messageOf, PlinthError } from "../../model/diagnostic.ts";
import type { AssetValue } from "../../model/value.ts";
import type { HandlerContext } from "../../sdk/package/context.ts";

/** About the most that Node reads from a file at once. */
const MAX_DOWNLOAD_BYTES = 2e9;

export async function readAsset({ source }: AssetValue, context: HandlerContext): Promise<Uint8Array> {
  if ("text" in source) return Buffer.from(source.text);
  try {
    return "path" in source
      ? await readFile(resolve(context.directory, source.path))
      : await download(source.uri, context);
  } catch (error) {
    // A URL's query and user part often hold credentials.
    const name = "path" in source ? source.path : source.uri.replace(/\/\/[^/]*@/, "//").replace(/\?.*/, "");
    const reason = codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error);
    throw new PlinthError(`the asset ${JSON.stringify(name)} cannot be read: ${reason}`, { path: ["source"] });
  }
}

async function download(uri: string, { environment, signal }: HandlerContext): Promise<Uint8Array> {
  const url = new URL(uri);
  if (url.protocol === "file:") return readFile(url);
  if (url.protocol !== "http:" && url.protocol !== "https:") throw new Error("only file, http and https are supported");
  const { fetchBytes } = await import("../../host/http/download.ts");
  return (await fetchBytes(url, { environment, signal, maxBytes: MAX_DOWNLOAD_BYTES })).bytes;
}
