// Which types convert to which, and the one type that several convert to.
import {
  type CollectionType,
  dynamicType,
  innerTypes,
  isCollectionType,
  isPrimitiveType,
  type ObjectType,
  objectType,
  type TfType,
  type TupleType,
  tupleType,
  typesEqual,
} from "./types.ts";

/** Whether some value of type `from` converts to `to`. A string may still fail to be a number. */
export function canConvert(from: TfType, to: TfType): boolean {
  if (from === to || from.kind === "dynamic" || to.kind === "dynamic") return true;
  if (isPrimitiveType(to))
    return isPrimitiveType(from) && (from.kind === to.kind || from.kind === "string" || to.kind === "string");
  if (to.kind === "object") return canBecomeObject(from, to);
  if (to.kind === "tuple")
    return (
      from.kind === "tuple" &&
      from.elements.length === to.elements.length &&
      from.elements.every((element, index) => canConvert(element, to.elements[index] as TfType))
    );
  if (!hasShapeOf(from, to)) return false;
  const element = elementTarget(from, to);
  return element !== undefined && innerTypes(from).every((inner) => canConvert(inner, element));
}

export function hasShapeOf({ kind }: { readonly kind: string }, to: CollectionType): boolean {
  return to.kind === "map"
    ? kind === "map" || kind === "object"
    : kind === "list" || kind === "set" || kind === "tuple";
}

function canBecomeObject(from: TfType, to: ObjectType): boolean {
  if (from.kind !== "object" && from.kind !== "map") return false;
  for (const [name, wanted] of to.attributes) {
    const given = from.kind === "object" ? from.attributes.get(name) : from.element;
    const mayLack = to.optional?.has(name) && (given === undefined || from.kind === "map");
    if (!mayLack && (given === undefined || !canConvert(given, wanted))) return false;
  }
  return true;
}

/** What the parts of `from` are converted to: for `any`, the type that they share. */
export function elementTarget(from: TfType, to: CollectionType): TfType | undefined {
  if (to.element.kind !== "dynamic") return to.element;
  const inner = innerTypes(from);
  if (inner.length === 0) return dynamicType;
  const shared = unify(inner);
  const undecided = shared?.kind === "dynamic" && inner.some((type) => type.kind !== "dynamic");
  return undecided && to.kind !== "map" ? undefined : shared;
}

/** The most general of the types, or a collection that holds any of them. Undefined if there is none. */
export function unify(all: readonly TfType[]): TfType | undefined {
  const types = withoutRepeats(all);
  if (types.length <= 1) return types[0];
  const kinds = new Set(types.map(({ kind }) => kind));
  const anyDynamic = kinds.delete("dynamic");
  const [kind] = kinds;
  if (kinds.size === 1 && kind !== "string" && kind !== "number" && kind !== "bool")
    return anyDynamic ? dynamicType : unifyOneKind(types);
  if (kinds.has("object") && kinds.has("tuple")) return undefined;
  if (kinds.size === 2 && !anyDynamic) {
    const mixed = unifyMixed(types, "map", "object") ?? unifyMixed(types, "list", "tuple");
    if (mixed) return mixed;
  }
  return byPreference(types).find((wanted) => types.every((type) => canConvert(type, wanted)));
}

/** Only looks a short way back, so that many unlike types do not cost quadratic time. */
function withoutRepeats(types: readonly TfType[]): TfType[] {
  const kept: TfType[] = [];
  for (const type of types) if (!kept.slice(-16).some((other) => typesEqual(type, other))) kept.push(type);
  return kept;
}

function unifyOneKind(types: readonly TfType[]): TfType | undefined {
  const first = types[0] as TfType;
  if (isCollectionType(first)) return asCollection(first.kind, types);
  const fallback = first.kind === "tuple" ? "list" : "map";
  if (!types.every((type) => sameLayout(first, type))) return asCollection(fallback, types);
  const rows = types.map(innerTypes);
  const columns = innerTypes(first).map((_, index) => unify(rows.map((row) => row[index] as TfType)));
  if (!columns.every((column) => column !== undefined)) return undefined;
  const result =
    first.kind === "object"
      ? objectType([...first.attributes.keys()].map((name, index) => [name, columns[index] as TfType]))
      : tupleType(columns);
  return types.every((type) => canConvert(type, result)) ? result : asCollection(fallback, types);
}

function sameLayout(a: TfType, b: TfType): boolean {
  if (a.kind === "tuple") return a.elements.length === (b as TupleType).elements.length;
  const [left, right] = [(a as ObjectType).attributes, (b as ObjectType).attributes];
  return left.size === right.size && [...left.keys()].every((name) => right.has(name));
}

function asCollection(kind: CollectionType["kind"], types: readonly TfType[]): TfType | undefined {
  const element = unify(types.flatMap(innerTypes));
  const result = element && { kind, element };
  return result && types.every((type) => canConvert(type, result)) ? result : undefined;
}

/** Maps with objects, or lists with tuples: the structures become one collection first. */
function unifyMixed(types: readonly TfType[], kind: "map" | "list", structure: TfType["kind"]): TfType | undefined {
  if (!types.every((type) => type.kind === kind || type.kind === structure)) return undefined;
  const structures = types.filter((type) => type.kind === structure);
  const collection = asCollection(kind, structures);
  return collection && unify(types.map((type) => (type.kind === structure ? collection : type)));
}

const GENERALITY = { string: 0, list: 0, map: 0, number: 1, bool: 1, set: 1, object: 1, tuple: 2, dynamic: 3 };

function byPreference(types: readonly TfType[]): TfType[] {
  const order = (a: TfType, b: TfType): number =>
    GENERALITY[a.kind] - GENERALITY[b.kind] ||
    (a.kind === b.kind && isCollectionType(a) ? order(a.element, (b as CollectionType).element) : 0);
  return [...types].sort(order);
}
