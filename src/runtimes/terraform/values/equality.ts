import { numbersEqual } from "./numbers.ts";
import { excludes } from "./ranges.ts";
import { conforms, hasDynamic, typesEqual } from "./types.ts";
import { isMapping, isSequence, type NumberValue, partsOf, type SetValue, type TfValue } from "./value.ts";

/** The same type and content. An unknown is identical to any unknown of its type, and marks are ignored. */
export function identical(a: TfValue, b: TfValue): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind) return false;
  if (a.kind === "string" || a.kind === "bool") return a.value === b.value;
  if (a.kind === "number") return numbersEqual(a, b as NumberValue);
  if (a.kind !== "tuple" && a.kind !== "object" && !typesEqual(a.type, b.type)) return false;
  if (isSequence(a) && isSequence(b))
    return a.value.length === b.value.length && a.value.every((item, i) => identical(item, b.value[i] as TfValue));
  if (!isMapping(a) || !isMapping(b)) return true;
  if (a.value.size !== b.value.size) return false;
  for (const [key, part] of a.value) {
    const other = b.value.get(key);
    if (other === undefined || !identical(part, other)) return false;
  }
  return true;
}

/** What `==` gives, without marks; undefined if that depends on an unknown. Nulls of all types are equal. */
export function areEqual(a: TfValue, b: TfValue): boolean | undefined {
  if (a.kind === "unknown") {
    if (b.kind === "unknown") return undefined;
    if (excludes(a, b)) return false;
    return b.kind === "null" || hasDynamic(a.type) || typesEqual(a.type, b.type) ? undefined : false;
  }
  if (b.kind === "unknown") return areEqual(b, a);
  if (a.kind === "null" || b.kind === "null") return a.kind === b.kind;
  if (a.whollyKnown && b.whollyKnown) return identical(a, b);
  if (hasUndecidedType(a) || hasUndecidedType(b))
    return conforms(a.type, b.type) || conforms(b.type, a.type) ? undefined : false;
  if (!typesEqual(a.type, b.type)) return false;
  return a.kind === "set" ? setsEqual(a, b as SetValue) : partsEqual(a, b);
}

function hasUndecidedType(value: TfValue): boolean {
  if (value.whollyKnown) return false;
  return value.kind === "unknown" ? hasDynamic(value.type) : partsOf(value).some(hasUndecidedType);
}

/** At least one of the sets holds an unknown. */
function setsEqual(a: SetValue, b: SetValue): false | undefined {
  return [...a.value, ...b.value].some((member) => member.kind === "unknown") ? undefined : false;
}

function partsEqual(a: TfValue, b: TfValue): boolean | undefined {
  const [left, right] = [partsOf(a), partsOf(b)];
  if (left.length !== right.length) return false;
  if (isMapping(a) && isMapping(b) && [...a.value.keys()].some((key) => !b.value.has(key))) return false;
  const outcomes = left.map((part, index) => areEqual(part, right[index] as TfValue));
  // A sequence is compared in order, and Terraform gives up at its first unknown.
  if (isMapping(a) && outcomes.includes(false)) return false;
  const first = outcomes.findIndex((outcome) => outcome !== true);
  return first === -1 ? true : outcomes[first];
}
