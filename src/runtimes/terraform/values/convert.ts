import { atStep, ValueError } from "./errors.ts";
import { withMarks } from "./marks.ts";
import { numberText, parseNumber } from "./numbers.ts";
import { hasUnknownLength, lengthRange } from "./ranges.ts";
import { setValue } from "./sets.ts";
import {
  aType,
  type CollectionType,
  dynamicType,
  hasDynamic,
  innerTypes,
  isCollectionType,
  isPrimitiveType,
  listType,
  type ObjectType,
  objectType,
  type PrimitiveType,
  type TfType,
  tupleType,
  typesEqual,
  withoutOptional,
} from "./types.ts";
import { canConvert, elementTarget, hasShapeOf, unify } from "./unify.ts";
import { unknownValue } from "./unknown.ts";
import {
  FALSE,
  isMapping,
  isSequence,
  listValue,
  type MappingValue,
  mapValue,
  type NullValue,
  nullValue,
  objectValue,
  partsOf,
  type SequenceValue,
  stringValue,
  type TfValue,
  TRUE,
  tupleValue,
  type UnknownValue,
} from "./value.ts";

/** Converts a value to meet a type constraint. Marks stay where they were. Errors never quote the value. */
export function convert(value: TfValue, to: TfType): TfValue {
  if (to.kind === "dynamic" || (value.kind === to.kind && isPrimitiveType(to))) return value;
  if (value.kind === to.kind && typesEqual(value.type, to)) return value;
  return withMarks(convertContent(value, to), value.marks);
}

export function tryConvert(value: TfValue, to: TfType): TfValue | undefined {
  try {
    return convert(value, to);
  } catch (error) {
    if (error instanceof ValueError) return undefined;
    throw error;
  }
}

function convertContent(value: TfValue, to: TfType): TfValue {
  if (value.kind === "null" || value.kind === "unknown") return convertAbsent(value, to);
  if (isPrimitiveType(to)) return convertPrimitive(value, to);
  if (to.kind === "object" && isMapping(value)) return toObject(value, to);
  if (to.kind === "tuple" && value.kind === "tuple") {
    if (value.value.length !== to.elements.length)
      throw new ValueError(`a tuple of ${to.elements.length} elements is required, not of ${value.value.length}`);
    return tupleValue(value.value.map((item, i) => convertAt(i, item, to.elements[i] as TfType)));
  }
  if (isCollectionType(to) && (isSequence(value) || isMapping(value)) && hasShapeOf(value, to))
    return toCollection(value, to);
  throw mismatch(value.type, to);
}

const mismatch = (from: TfType, to: TfType): ValueError =>
  new ValueError(
    from.kind === to.kind && !isCollectionType(to)
      ? `the ${to.kind} does not have the required structure`
      : `${aType(to)} is required, but this is ${aType(from)}`,
  );

const convertAt = (step: string | number, value: TfValue, to: TfType): TfValue =>
  value.kind === to.kind && isPrimitiveType(to) ? value : atStep(step, () => convert(value, to));

function convertPrimitive(value: TfValue, to: PrimitiveType): TfValue {
  if (to.kind === "string" && value.kind === "number") return stringValue(numberText(value));
  if (to.kind === "string" && value.kind === "bool") return stringValue(String(value.value));
  if (value.kind !== "string") throw mismatch(value.type, to);
  if (to.kind === "number") {
    const number = parseNumber(value.value);
    if (number) return number;
    throw new ValueError("a number is required, and this string is not a decimal number");
  }
  if (value.value === "true" || value.value === "1") return TRUE;
  if (value.value === "false" || value.value === "0") return FALSE;
  throw new ValueError('a bool is required, and this string is neither "true" nor "false"');
}

function convertAbsent(value: NullValue | UnknownValue, to: TfType): TfValue {
  if (typesEqual(value.type, to)) return value;
  if (!canConvert(value.type, to)) throw mismatch(value.type, to);
  const type = fillDynamic(withoutOptional(to), value.type);
  if (value.kind === "null") return nullValue(type);
  const { notNull } = value.value;
  if (!isCollectionType(type) || value.type.kind === "dynamic") return unknownValue(type, { notNull });
  const [min, max] = lengthRange(value);
  const minLength = type.kind === "set" ? Math.min(min, 1) : min;
  return unknownValue(type, { notNull, minLength, maxLength: max < Infinity ? max : undefined });
}

/** The constraint, with each `any` in it replaced by what `given` has in that place. */
function fillDynamic(constraint: TfType, given: TfType | undefined): TfType {
  if (given === undefined || given.kind === "dynamic" || !hasDynamic(constraint)) return constraint;
  if (isCollectionType(constraint))
    return { kind: constraint.kind, element: fillDynamic(constraint.element, unify(innerTypes(given))) };
  if (constraint.kind === "tuple")
    return tupleType(constraint.elements.map((element, index) => fillDynamic(element, innerTypes(given)[index])));
  if (constraint.kind !== "object") return given;
  const at = (name: string): TfType | undefined =>
    given.kind === "object" ? given.attributes.get(name) : innerTypes(given)[0];
  return objectType([...constraint.attributes].map(([name, type]) => [name, fillDynamic(type, at(name))]));
}

function toObject(value: MappingValue, to: ObjectType): TfValue {
  if (value.kind === "map" && value.value.size === 0 && !canConvert(value.type, to)) throw mismatch(value.type, to);
  const entries = new Map<string, TfValue>();
  const missing: string[] = [];
  for (const [name, type] of to.attributes) {
    const given = value.value.get(name);
    if (given !== undefined) entries.set(name, convertAt(name, given, type));
    else if (to.optional?.has(name)) entries.set(name, nullValue(type));
    else missing.push(JSON.stringify(name));
  }
  if (missing.length === 1) throw new ValueError(`the attribute ${missing[0]} is required`);
  if (missing.length > 1) throw new ValueError(`the attributes ${missing.join(", ")} are required`);
  return objectValue(entries, hasDynamic(to) ? undefined : (withoutOptional(to) as ObjectType));
}

function toCollection(value: SequenceValue | MappingValue, to: CollectionType): TfValue {
  const target = to.element.kind === "dynamic" ? elementTarget(value.type, to) : to.element;
  if (target === undefined) throw unlikeElements(to);
  const parts = partsOf(value);
  if (parts.length === 0 && !canConvert(value.type, to)) throw mismatch(value.type, to);
  const keys = isMapping(value) ? [...value.value.keys()] : [];
  let items = parts.map((part, index) => convertAt(keys[index] ?? index, part, target));
  let element = withoutOptional(target);
  if (items.length > 0 && hasDynamic(element)) [element, items] = agreeOnType(items, to);
  if (to.kind === "map")
    return mapValue(
      element,
      items.map((item, index) => [keys[index] as string, item]),
    );
  if (to.kind === "set") return setValue(element, items);
  // The order of a set, and its length, depend on members that are not known yet.
  return hasUnknownLength(value) ? unknownValue(listType(element)) : listValue(element, items);
}

/** Where the element type has `any` in it, the elements must still end up with one type. */
function agreeOnType(items: readonly TfValue[], to: CollectionType): [TfType, TfValue[]] {
  const types = items.map((item) => item.type).filter((type) => type.kind !== "dynamic");
  // Terraform converts the elements of a list or a map a second time for this, but not the members of a set.
  if (to.kind === "set" && !types.every((type) => typesEqual(type, types[0] as TfType))) throw unlikeElements(to);
  const shared = unify(types) ?? dynamicType;
  const converted = items.map((item) => convert(item, shared));
  const element = converted[0]?.type ?? shared;
  if (!converted.every((item) => typesEqual(item.type, element))) throw unlikeElements(to);
  return [element, converted];
}

const unlikeElements = (to: CollectionType): ValueError =>
  new ValueError(`all elements of a ${to.kind} must have the same type`);
