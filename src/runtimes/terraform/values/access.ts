// Reading the parts of a value: `x[key]`, `x.name`, and iteration. A part takes the marks of the whole.
import { convert } from "./convert.ts";
import { ValueError } from "./errors.ts";
import { withMarks } from "./marks.ts";
import { numberText, numberValue, toBigInt, toInteger } from "./numbers.ts";
import { aType, type CollectionType, numberType, stringType, type TupleType } from "./types.ts";
import { DYNAMIC, unknownValue } from "./unknown.ts";
import { isMapping, isSequence, type NumberValue, stringValue, type TfValue } from "./value.ts";

/** The kind of a value's type, without working out the whole type of a tuple or an object. */
export const typeKind = (value: TfValue): TfValue["type"]["kind"] =>
  value.kind === "null" || value.kind === "unknown" ? value.type.kind : value.kind;

export function getIndex(collection: TfValue, key: TfValue): TfValue {
  if (collection.kind === "null") throw new ValueError("this value is null, so it has no elements");
  if (key.kind === "null") throw new ValueError("an index must not be null");
  // In Terraform a sensitive name does not make an object's attribute sensitive, and configurations rely on that.
  const byKey = collection.kind === "list" || collection.kind === "map" || typeKind(collection) === "tuple";
  const keyMarks = byKey && key.kind !== "unknown" ? key.marks : 0;
  return withMarks(elementAt(collection, key), collection.marks | keyMarks);
}

function elementAt(collection: TfValue, key: TfValue): TfValue {
  const kind = typeKind(collection);
  if (kind === "dynamic" || typeKind(key) === "dynamic") return DYNAMIC;
  if (kind === "list" || kind === "tuple") return byPosition(collection, convert(key, numberType));
  if (kind === "set") throw new ValueError("the members of a set have no index; convert it with tolist() first");
  if (kind !== "map" && kind !== "object") throw new ValueError(`${aType(collection.type)} has no elements to index`);
  const name = convert(key, stringType);
  if (name.kind === "string" && isMapping(collection))
    return collection.value.get(name.value) ?? noSuchKey(kind, name.marks ? undefined : name.value);
  return kind === "map" ? unknownValue((collection.type as CollectionType).element) : DYNAMIC;
}

function byPosition(sequence: TfValue, key: TfValue): TfValue {
  if (key.kind === "number" && isSequence(sequence))
    return sequence.value[toInteger(key) ?? -1] ?? outOfRange(key, sequence.marks ? undefined : sequence.value.length);
  const type = sequence.type as CollectionType | TupleType;
  if (type.kind !== "tuple") return unknownValue(type.element);
  if (key.kind !== "number") return DYNAMIC;
  return unknownValue(type.elements[toInteger(key) ?? -1] ?? outOfRange(key, type.elements.length));
}

function outOfRange(key: NumberValue, length: number | undefined): never {
  if (toBigInt(key) === undefined) throw new ValueError("an index must be a whole number");
  const index = key.marks ? "the index" : `index ${numberText(key)}`;
  const size = length === undefined ? "" : ` for ${length} element${length === 1 ? "" : "s"}`;
  throw new ValueError(`${index} is out of range${size}`);
}

function noSuchKey(kind: "map" | "object", name: string | undefined): never {
  const what = kind === "map" ? "key" : "attribute";
  throw new ValueError(
    `this ${kind} has no ${name === undefined ? `such ${what}` : `${what} ${JSON.stringify(name)}`}`,
  );
}

export function getAttribute(value: TfValue, name: string): TfValue {
  if (isMapping(value)) return withMarks(value.value.get(name) ?? noSuchKey(value.kind, name), value.marks);
  if (value.kind === "null") throw new ValueError(`this value is null, so it has no attribute "${name}"`);
  const { type } = value;
  if (type.kind === "dynamic") return value;
  if (type.kind === "map") return withMarks(unknownValue(type.element), value.marks);
  if (type.kind === "object")
    return withMarks(unknownValue(type.attributes.get(name) ?? noSuchKey("object", name)), value.marks);
  const hint = isSequence(value) ? `; to read it from each element, write [*].${name}` : "";
  throw new ValueError(`${aType(type)} has no attribute "${name}"${hint}`);
}

/** The keys and elements as `for` sees them. A member of a set is its own key. No marks are added. */
export function entriesOf(value: TfValue): (readonly [key: TfValue, element: TfValue])[] {
  if (isMapping(value)) return Array.from(value.value, ([key, element]) => [stringValue(key), element]);
  if (!isSequence(value)) throw new ValueError(`${aType(value.type)} has no elements`);
  return value.value.map((element, index) => [value.kind === "set" ? element : numberValue(index), element]);
}
