import { formatPath, type PropertyPath } from "../../model/property-path.ts";
import type { PackageSchema, TypeSchema } from "../../model/schema.ts";
import {
  exactInteger,
  isArchive,
  isAsset,
  isList,
  isMap,
  isResourceRef,
  isSecret,
  isUnknown,
  own,
  secretOf,
  unwrapSecret,
  type Value,
} from "../../model/value.ts";
import { mapValues } from "../../model/value-walk.ts";

export const ANY: TypeSchema = { kind: "any" };

export function resolveType(type: TypeSchema, schema: PackageSchema | undefined): TypeSchema {
  const found = type.kind === "named" ? schema?.type(type.token) : type;
  return found && found.kind !== "named" ? found : ANY;
}

export function describeType(type: TypeSchema): string {
  if (type.kind === "enum") return `one of ${type.values.map((value) => JSON.stringify(value)).join(", ")}`;
  if (type.kind === "string") return "text";
  if (type.kind === "boolean") return "true or false";
  if (type.kind === "object") return "a map";
  return `${/^[ai]/.test(type.kind) ? "an" : "a"} ${type.kind}`;
}

/** Never its content, which may be secret. */
export function describeValue(marked: Value): string {
  const value = unwrapSecret(marked);
  if (value === null) return "null";
  if (typeof value !== "object")
    return typeof value === "string" ? "text" : typeof value === "boolean" ? "a boolean" : "a number";
  if (isList(value) || isMap(value)) return isList(value) ? "a list" : "a map";
  return isResourceRef(value) ? "a resource" : isAsset(value) ? "an asset" : "an archive";
}

export interface ConformOptions {
  readonly schema?: PackageSchema;
  /** Told of each part that cannot be converted, which is left as it is. `problem` follows the value's name. */
  readonly onMismatch?: (problem: string) => void;
}

/** Converts a value to a type: text, numbers and booleans turn into each other, and a resource into its ID. */
export function conform(root: Value, rootType: TypeSchema, { schema, onMismatch }: ConformOptions = {}): Value {
  const visit = (value: Value, declared: TypeSchema, path: PropertyPath, hidden: boolean): Value => {
    const type = resolveType(declared, schema);
    if (value === null || isUnknown(value) || type.kind === "any" || type.kind === "union") return value;
    if (isSecret(value)) return secretOf(visit(value.value, type, path, true));
    const inner = (item: Value, itemType: TypeSchema, step: string | number): Value =>
      visit(item, itemType, hidden ? path : [...path, step], hidden);
    if (type.kind === "list" && isList(value)) return value.map((item, index) => inner(item, type.items, index));
    if (type.kind === "map" && isMap(value)) return mapValues(value, (item, key) => inner(item, type.values, key));
    if (type.kind === "object" && isMap(value))
      return mapValues(value, (item, key) => inner(item, own(type.properties, key)?.type ?? ANY, key));
    const converted = convert(value, type);
    if (converted !== undefined) return converted;
    const place = path.length > 0 ? `at ${formatPath(path)} ` : "";
    onMismatch?.(`${place}must be ${describeType(type)}${type.kind === "enum" ? "" : `, not ${describeValue(value)}`}`);
    return value;
  };
  return visit(root, rootType, [], false);
}

function convert(value: Value, type: TypeSchema): Value | undefined {
  switch (type.kind) {
    case "string":
      if (isResourceRef(value)) return value.id ?? value.urn;
      return typeof value === "object" ? undefined : String(value);
    case "number":
      return toNumber(value);
    case "integer": {
      const number = toNumber(value);
      return typeof number === "bigint" || Number.isInteger(number) ? number : undefined;
    }
    case "boolean":
      return toBoolean(value);
    case "enum":
      return typeof value === "object" ? undefined : type.values.find((choice) => String(choice) === String(value));
    case "asset":
    case "archive":
      return isAsset(value) || isArchive(value) ? value : undefined;
    case "resource":
      return isResourceRef(value) ? value : undefined;
    default:
      return undefined;
  }
}

export function toNumber(value: Value): number | bigint | undefined {
  if (typeof value === "number" || typeof value === "bigint") return value;
  if (typeof value !== "string") return undefined;
  if (/^[+-]?\d{1,1000}$/.test(value)) return exactInteger(BigInt(value));
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(value) ? Number(value) : undefined;
}

export function toBoolean(value: Value): boolean | undefined {
  return value === true || value === "true" ? true : value === false || value === "false" ? false : undefined;
}
