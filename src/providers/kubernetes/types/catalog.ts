// The OpenAPI schemas of the kinds that a project has classes for. They are kept in a file that is committed, so that
// the bindings can be made again without a cluster.
import { readTextIfPresent, writeAtomically } from "../../../host/files.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import { stringifyExactly, tryParseJson } from "../../../model/json-text.ts";
import { isMap, type Value, type ValueMap } from "../../../model/value.ts";
import { at, mapAt, parseToken } from "../object.ts";

export interface Catalog {
  /** By token. */
  readonly kinds: ValueMap;
  /** What a `$ref` may name. */
  readonly schemas: ValueMap;
}

const FORMAT = 1;

export async function readCatalog(file: string): Promise<Catalog> {
  const text = await readTextIfPresent(file);
  if (text === undefined) return { kinds: {}, schemas: {} };
  const content = tryParseJson<Value>(text.trimStart());
  const kinds = at(content, "kinds");
  const isToken = (token: string): boolean => /^kubernetes:[^:]+:[^:]+$/.test(token) && parseToken(token) !== undefined;
  if (at(content, "format") !== FORMAT || !isMap(kinds) || !Object.keys(kinds).every(isToken)) {
    throw new PlinthError(`${file} is damaged, or was written by a newer Plinth`, {
      hint: "Restore it, or delete it and run `plinth add kubernetes` with --from-cluster or --crds.",
    });
  }
  return { kinds, schemas: mapAt(content, "schemas") };
}

/** One sorted line for each schema keeps the file small, and shows in a diff which ones have changed. */
export async function writeCatalog(file: string, { kinds, schemas }: Catalog): Promise<void> {
  const section = (map: ValueMap): string => {
    const line = (name: string): string => `${JSON.stringify(name)}: ${stringifyExactly(map[name] ?? null)}`;
    return `{\n${Object.keys(map).sort().map(line).join(",\n")}\n}`;
  };
  await writeAtomically(
    file,
    `{\n"format": ${FORMAT},\n"kinds": ${section(kinds)},\n"schemas": ${section(schemas)}\n}\n`,
  );
}

/** Later catalogs win. */
export function mergeCatalogs(catalogs: readonly Catalog[]): Catalog {
  const merged = (part: keyof Catalog): ValueMap =>
    Object.fromEntries(catalogs.flatMap((catalog) => Object.entries(catalog[part])));
  return { kinds: merged("kinds"), schemas: merged("schemas") };
}
