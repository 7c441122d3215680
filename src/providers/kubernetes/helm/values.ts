// A chart's values as one document, so that none of them has to be written to a file.

import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { displayUrl, fetchBytes } from "../../../host/http/download.ts";
import { decodeText } from "../../../host/text.ts";
import { type AssetValue, isMap, own, type ValueMap } from "../../../model/value.ts";
import { parseDocuments, problemAt } from "../manifests/parse.ts";
import type { Reader } from "../manifests/reader.ts";

/** As helm merges its `--values`: maps key by key, and of anything else the later. */
export function mergeValues(base: ValueMap, over: ValueMap): ValueMap {
  const merged = Object.entries(over).map(([key, value]) => {
    const under = own(base, key);
    return [key, isMap(under) && isMap(value) ? mergeValues(under, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}

export function withoutNulls(values: ValueMap): ValueMap {
  const entries = Object.entries(values).filter(([, value]) => value !== null);
  return Object.fromEntries(entries.map(([key, value]) => [key, isMap(value) ? withoutNulls(value) : value]));
}

export async function valuesInFiles(files: readonly AssetValue[] | undefined, reader: Reader): Promise<ValueMap> {
  let values: ValueMap = {};
  for (const [index, file] of (files ?? []).entries()) {
    const label = "path" in file.source ? file.source.path : `\`valueYamlFiles[${index}]\``;
    for (const { value, origin } of parseDocuments(await textOf(file, reader), { label })) {
      if (!isMap(value)) throw problemAt(origin, "a chart's values have to be a map");
      values = mergeValues(values, value);
    }
  }
  return values;
}

async function textOf({ source }: AssetValue, reader: Reader): Promise<string> {
  if ("text" in source) return source.text;
  if ("uri" in source) return decodeText((await fetchBytes(source.uri, reader)).bytes, displayUrl(new URL(source.uri)));
  const file = resolve(reader.directory, source.path);
  return decodeText(await readFile(file), file);
}
