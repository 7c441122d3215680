import type { PropertyPath } from "../../../model/property-path.ts";
import { isList, isMap, isUnknown, own, type Value } from "../../../model/value.ts";
import type { Path } from "../gen/calls.ts";
import { parseType } from "../schema.ts";
import type { Dynamic, Type } from "../type.ts";
import { memberType } from "./equality.ts";

/** Keys and indexes in Terraform's shape. */
export type AttributePath = readonly (string | number)[];

export function fromWirePath(path: Path | undefined): AttributePath {
  return (path?.steps ?? []).flatMap(({ attribute, key, index }) => attribute ?? key ?? index ?? []);
}

/** The same place in the program's names. It ends at a set, whose items have no address. */
export function toPropertyPath(root: Type, path: AttributePath): PropertyPath {
  const result: (string | number)[] = [];
  let type: Type | undefined = root;
  let single = false;
  for (const step of path) {
    if (!type || (type.kind === "set" && (!single || typeof step !== "number"))) break;
    const field = type.kind === "object" ? type.byKey.get(String(step)) : undefined;
    if (!single) result.push(field?.name ?? step);
    single = field?.single ?? false;
    if (type.kind !== "dynamic") type = memberType(type, step);
  }
  return result;
}

/** What lies at a path, with its type. Like {@link toPropertyPath}, it goes no further than a set. */
export function attributeAt(type: Type | undefined, value: Value, path: AttributePath): [Type | undefined, Value] {
  const [step, ...rest] = path;
  if (step === undefined || !type || type.kind === "set" || value === null || isUnknown(value)) return [type, value];
  if (type.kind === "dynamic") return attributeAt(parseType((value as Dynamic).type), (value as Dynamic).value, path);
  const item = isList(value) ? value[Number(step)] : isMap(value) ? own(value, String(step)) : undefined;
  return attributeAt(memberType(type, step), item ?? null, rest);
}
