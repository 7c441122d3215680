// Functions that read and write JSON, YAML and CSV.
import {
  boolType,
  certainlyNotNull,
  dynamicType,
  listValue,
  numberType,
  objectType,
  objectValue,
  stringType,
  stringValue,
  type TfType,
  type TfValue,
  unknownValue,
  valueFromJson,
  valueToJson,
} from "../values/index.ts";
import { ANYTHING, anyParam, define, type Functions, stringParam } from "./define.ts";
import { FunctionError, type TfFunction } from "./function.ts";
import { decodeYaml } from "./yaml-decode.ts";
import { encodeYaml } from "./yaml-encode.ts";

const OPENERS: Partial<Record<TfType["kind"], string>> = {
  string: '"',
  object: "{",
  map: "{",
  list: "[",
  set: "[",
  tuple: "[",
};

const jsonencode = define({
  parameters: [anyParam("val", ANYTHING)],
  returns: stringType,
  run([value]) {
    if (value.whollyKnown) return stringValue(valueToJson(value));
    return unknownValue(stringType, { prefix: certainlyNotNull(value) ? OPENERS[value.type.kind] : undefined });
  },
});

/** The first character of JSON can already tell its type. */
function typeFromPrefix(prefix = ""): TfType {
  const first = prefix.trim().charAt(0);
  if (first === "" || "{[n".includes(first)) return dynamicType;
  if (first === '"') return stringType;
  if (first === "t" || first === "f") return boolType;
  if (/[-.\d]/.test(first)) return numberType;
  throw new FunctionError("the string does not start as JSON does", 0);
}

const jsondecode = define({
  parameters: [stringParam("str")],
  returns: ([text]) => (text.kind === "unknown" ? typeFromPrefix(text.value.prefix) : dynamicType),
  neverNull: false,
  run: ([text]) => valueFromJson(text.value),
});

const yamlencode = define({
  parameters: [anyParam("value", { allowNull: true, allowDynamic: true })],
  returns: stringType,
  neverNull: false,
  run: ([value]) => (value.whollyKnown ? stringValue(encodeYaml(value)) : unknownValue(stringType)),
});

const CSV_FIELD = /(?:"([^"]*(?:""[^"]*)*)"|([^",\n]*))(,|\n|$)/y;

/** RFC 4180. Empty lines are skipped. */
function csvRows(source: string): string[][] {
  const text = source.replace(/\r(?=\n|$)/g, "");
  const rows: string[][] = [];
  let row: string[] = [];
  for (let at = 0; at < text.length || row.length > 0; at = CSV_FIELD.lastIndex) {
    CSV_FIELD.lastIndex = at;
    const [whole, quoted, bare = "", end] = CSV_FIELD.exec(text) ?? [];
    if (whole === undefined) throw new FunctionError(`row ${rows.length + 1} of the CSV has a misplaced quote`, 0);
    if (whole === "\n" && row.length === 0) continue;
    row.push(quoted?.replaceAll('""', '"') ?? bare);
    if (end === ",") continue;
    rows.push(row);
    row = [];
  }
  return rows;
}

function decodeCsv(text: string): TfValue {
  const [names, ...rows] = csvRows(text);
  if (!names) throw new FunctionError("the CSV has no header line", 0);
  const type = objectType(names.map((name) => [name, stringType]));
  if (type.attributes.size < names.length) throw new FunctionError("the CSV has a duplicate column name", 0);
  const records = rows.map((row, index) => {
    if (row.length !== names.length)
      throw new FunctionError(`row ${index + 2} of the CSV has ${row.length} fields, not ${names.length}`, 0);
    return objectValue(row.map((field, column) => [names[column] as string, stringValue(field)]));
  });
  return listValue(type, records);
}

const decoder = (decode: (text: string) => TfValue): TfFunction =>
  define({ parameters: [stringParam("str")], returns: dynamicType, run: ([text]) => decode(text.value) });

export const documentFunctions: Functions = {
  csvdecode: decoder(decodeCsv),
  jsondecode,
  jsonencode,
  yamldecode: decoder(decodeYaml),
  yamlencode,
};
