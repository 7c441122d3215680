// Reads the file of `import --file`, which has Pulumi's format.
import type { ImportSpec } from "../api/index.ts";
import { PlinthError } from "../model/diagnostic.ts";
import { parseJsonFile } from "../model/json-text.ts";
import { isMap, own, type Value, type ValueMap } from "../model/value.ts";
import { topologicalOrder } from "../util/graph.ts";
import { didYouMean } from "../util/suggest.ts";

const TEXTS = ["type", "name", "id", "parent", "provider", "version", "pluginDownloadUrl", "logicalName"] as const;
/** `properties` only says which inputs Pulumi's generated code shows, and a `remote` component is stored like any other. */
const FIELDS: readonly string[] = [...TEXTS, "component", "remote", "properties"];
const EXAMPLE = 'It should look like: {"resources": [{"type": "TYPE", "name": "NAME", "id": "ID"}]}';

type Entry = { readonly [Name in (typeof TEXTS)[number]]?: string } & { readonly component?: boolean };

/** Each resource comes after its parent. */
export function parseImportFile(text: string, file: string): ImportSpec[] {
  const refuse = (problem: string, hint = EXAMPLE): PlinthError => new PlinthError(problem, { source: { file }, hint });
  if (text.trim() === "") throw refuse("the import file is empty");
  const root = parseJsonFile(text, file, "the import file") as Value;
  if (!isMap(root)) throw refuse("the import file is not a JSON object");
  checkFields(root, ["resources", "nameTable"], "the import file", refuse);
  const { resources, nameTable } = root;
  if (!Array.isArray(resources) || resources.length === 0) throw refuse("the import file lists no `resources`");
  const entries = resources.map((resource: Value, index) => readEntry(resource, `resources[${index}]`, refuse));

  const byName = new Map(entries.map((entry) => [entry.name, entry]));
  const ordered = topologicalOrder(
    entries,
    ({ parent }) => [byName.get(parent) ?? []].flat(),
    (cycle) => {
      throw refuse(
        `these resources are each other's parents: ${cycle()
          .map(({ name }) => name)
          .join(", ")}`,
        "Remove one `parent`.",
      );
    },
  );
  const selector = (name: string | undefined): string | undefined => {
    const listed = name !== undefined && isMap(nameTable) ? own(nameTable, name) : undefined;
    return typeof listed === "string" ? listed : (byName.get(name)?.logicalName ?? name);
  };
  return ordered.map(
    ({ type = "", name = "", logicalName = name, id, component, parent, provider, version, pluginDownloadUrl }) => ({
      ...{ type, name: logicalName, id, component, version, pluginDownloadURL: pluginDownloadUrl },
      ...{ parent: selector(parent), provider: selector(provider) },
    }),
  );
}

type Refuse = (problem: string, hint?: string) => PlinthError;

function readEntry(resource: Value, place: string, refuse: Refuse): Entry {
  if (!isMap(resource)) throw refuse(`${place} is not an object`);
  checkFields(resource, FIELDS, place, refuse);
  // Go's and Python's SDKs write an empty field for one that is not set.
  const given = Object.fromEntries(Object.entries(resource).filter(([, value]) => value));
  const wrong = TEXTS.find((name) => name in given && typeof given[name] !== "string");
  if (wrong) throw refuse(`\`${wrong}\` of ${place} must be a string`);
  const missing = ["type", "name", ...(given.component ? [] : ["id"])].find((name) => !(name in given));
  if (missing) throw refuse(`${place} has no \`${missing}\``);
  return given;
}

function checkFields(object: ValueMap, known: readonly string[], place: string, refuse: Refuse): void {
  const other = Object.keys(object).find((name) => object[name] && !known.includes(name));
  if (other)
    throw refuse(
      `\`${other}\` in ${place} is not supported`,
      didYouMean(other, known) ?? `It takes: ${known.join(", ")}.`,
    );
}
