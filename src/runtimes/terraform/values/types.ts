import { sortedMap } from "./text.ts";
import type { TfValue } from "./value.ts";

export interface PrimitiveType {
  readonly kind: "string" | "number" | "bool";
}
/** `any` in a constraint; as a value's type, one that is not decided yet. */
export interface DynamicType {
  readonly kind: "dynamic";
}
export interface CollectionType {
  readonly kind: "list" | "set" | "map";
  readonly element: TfType;
}
export interface TupleType {
  readonly kind: "tuple";
  readonly elements: readonly TfType[];
}
export interface ObjectType {
  readonly kind: "object";
  /** In UTF-8 order of the names. */
  readonly attributes: ReadonlyMap<string, TfType>;
  /** Only in constraints: the attributes that may be left out, each with its default if it has one. */
  readonly optional?: ReadonlyMap<string, TfValue | undefined> | undefined;
}
export type TfType = PrimitiveType | DynamicType | CollectionType | TupleType | ObjectType;

export const stringType: PrimitiveType = { kind: "string" };
export const numberType: PrimitiveType = { kind: "number" };
export const boolType: PrimitiveType = { kind: "bool" };
export const dynamicType: DynamicType = { kind: "dynamic" };

export const listType = (element: TfType): CollectionType => ({ kind: "list", element });
export const setType = (element: TfType): CollectionType => ({ kind: "set", element });
export const mapType = (element: TfType): CollectionType => ({ kind: "map", element });
export const tupleType = (elements: readonly TfType[]): TupleType => ({ kind: "tuple", elements });

export function objectType(
  attributes: Iterable<readonly [string, TfType]>,
  optional?: ReadonlyMap<string, TfValue | undefined>,
): ObjectType {
  return { kind: "object", attributes: sortedMap(attributes), optional: optional?.size ? optional : undefined };
}

export const isPrimitiveType = (type: TfType): type is PrimitiveType =>
  type.kind === "string" || type.kind === "number" || type.kind === "bool";

export const isCollectionType = (type: TfType): type is CollectionType =>
  type.kind === "list" || type.kind === "set" || type.kind === "map";

/** The types directly inside a type. */
export function innerTypes(type: TfType): readonly TfType[] {
  if (type.kind === "tuple") return type.elements;
  if (type.kind === "object") return [...type.attributes.values()];
  return isCollectionType(type) ? [type.element] : [];
}

/** The type that a constraint gives the part at `step`. */
export function typeAt(type: TfType | undefined, step: string | number): TfType | undefined {
  if (type?.kind === "object") return type.attributes.get(step as string);
  if (type?.kind === "tuple") return type.elements[step as number];
  return type && isCollectionType(type) ? type.element : undefined;
}

export const typesEqual = (a: TfType, b: TfType): boolean => a === b || sameShape(a, b, typesEqual);

/** Whether `type` is `constraint`, with any type standing wherever the constraint is dynamic. */
export const conforms = (type: TfType, constraint: TfType): boolean =>
  type === constraint || constraint.kind === "dynamic" || sameShape(type, constraint, conforms);

function sameShape(a: TfType, b: TfType, match: (a: TfType, b: TfType) => boolean): boolean {
  if (a.kind !== b.kind) return false;
  if (a.kind === "tuple") {
    const { elements } = b as TupleType;
    return a.elements.length === elements.length && a.elements.every((each, i) => match(each, elements[i] as TfType));
  }
  if (a.kind !== "object") return !isCollectionType(a) || match(a.element, (b as CollectionType).element);
  const { attributes } = b as ObjectType;
  if (a.attributes.size !== attributes.size) return false;
  for (const [name, type] of a.attributes) {
    const other = attributes.get(name);
    if (other === undefined || !match(type, other)) return false;
  }
  return true;
}

/** Remembers an answer for each type: schemas are large, and are asked about for every resource. */
function perType<T>(compute: (type: TfType) => T): (type: TfType) => T {
  const answers = new WeakMap<TfType, T>();
  return (type) => {
    if (type.kind !== "object") return compute(type);
    let answer = answers.get(type);
    if (answer === undefined) {
      answer = compute(type);
      answers.set(type, answer);
    }
    return answer;
  };
}

export const hasDynamic: (type: TfType) => boolean = perType(
  (type) => type.kind === "dynamic" || innerTypes(type).some(hasDynamic),
);

export const hasOptional: (type: TfType) => boolean = perType(
  (type) => (type.kind === "object" && type.optional !== undefined) || innerTypes(type).some(hasOptional),
);

/** The type of the values that meet a constraint. */
export const withoutOptional: (type: TfType) => TfType = perType((type) => {
  if (!hasOptional(type)) return type;
  if (type.kind === "tuple") return tupleType(type.elements.map(withoutOptional));
  if (type.kind === "object") return objectType([...type.attributes].map(([k, each]) => [k, withoutOptional(each)]));
  return isCollectionType(type) ? { kind: type.kind, element: withoutOptional(type.element) } : type;
});

/** A short name for messages: "list of string". */
export function describeType(type: TfType): string {
  if (type.kind === "dynamic") return "any type";
  return isCollectionType(type) ? `${type.kind} of ${describeType(type.element)}` : type.kind;
}

/** The same with its article: "a list of string", "an object". */
export function aType(type: TfType): string {
  if (type.kind === "dynamic") return "a value of any type";
  return `${type.kind === "object" ? "an" : "a"} ${describeType(type)}`;
}
