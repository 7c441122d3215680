import { PlinthError } from "../../model/diagnostic.ts";
import { setOwn, type Value } from "../../model/value.ts";

/**
 * A Terraform type. Its values are ordinary `Value`s without secret marks, "in Terraform's shape": an object has every
 * attribute, under its key. A number that JavaScript cannot hold exactly is its decimal text, and a value of the
 * dynamic type is a {@link Dynamic}.
 */
export type Type =
  | { readonly kind: "string" | "number" | "bool" | "dynamic" }
  | CollectionType
  | { readonly kind: "tuple"; readonly elements: readonly Type[] }
  | ObjectType;

export interface CollectionType {
  readonly kind: "list" | "set" | "map";
  readonly element: Type;
}

export interface ObjectType {
  readonly kind: "object";
  readonly fields: readonly Field[];
  readonly byKey: ReadonlyMap<string, Field>;
  /** By each name that a program may use. */
  readonly byName: ReadonlyMap<string, Field>;
}

/** An attribute or a nested block: what tells them apart is only what an absent one stands for. */
export interface Field {
  /** Terraform's name. */
  readonly key: string;
  /** What the client calls it. In a schema as it is parsed, this is the key. */
  readonly name: string;
  readonly type: Type;
  /** A list or set of at most one item, which programs see as that item. */
  readonly single?: boolean;
  /** Set for a nested block, and not for an attribute. */
  readonly block?: "single" | "group" | "list" | "set" | "map";
  /** A block that is never null: when absent it is an empty collection, or an object with nothing set. */
  readonly neverNull?: boolean;
  /** An attribute whose members have flags of their own, as those of a block do. */
  readonly nested?: boolean;
  readonly required?: boolean;
  /** The provider chooses its value if the program does not. */
  readonly computed?: boolean;
  readonly readOnly?: boolean;
  readonly sensitive?: boolean;
  readonly writeOnly?: boolean;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly description?: string;
  readonly deprecated?: boolean;
}

/** `type` is in Terraform's JSON notation, so this is also how its state files hold such a value. */
export type Dynamic = { readonly type: Value; readonly value: Value };

/** An object whose fields go by their keys. */
export function objectOf(fields: readonly Field[]): ObjectType {
  const byKey = new Map(fields.map((field) => [field.key, field]));
  return { kind: "object", fields, byKey, byName: byKey };
}

export const isCollection = (type: Type): type is CollectionType => "element" in type;

/** The type of what programs see in a field. */
export const shownType = ({ type, single }: Field): Type => (single && isCollection(type) ? type.element : type);

/** An object in Terraform's shape, with what `valueFor` gives for each field. */
export function mapFields<T>({ fields }: ObjectType, valueFor: (field: Field) => T): Record<string, T> {
  const object: Record<string, T> = {};
  for (const field of fields) setOwn(object, field.key, valueFor(field));
  return object;
}

/** What an unset field holds. */
export function absentValue({ type, neverNull }: Field): Value {
  if (!neverNull) return null;
  if (type.kind === "object") return mapFields(type, absentValue);
  return type.kind === "map" ? {} : [];
}

/** Whether some field, at any depth, passes a test. The answer for each type is remembered. */
function containing(test: (field: Field) => boolean | undefined): (type: Type) => boolean {
  const answers = new WeakMap<Type, boolean>();
  return function contains(type: Type): boolean {
    if (isCollection(type)) return contains(type.element);
    if (type.kind !== "object") return false;
    const answer = answers.get(type) ?? type.fields.some((field) => test(field) || contains(field.type));
    answers.set(type, answer);
    return answer;
  };
}

export const hasComputed: (type: Type) => boolean = containing((field) => field.computed);
export const hasSensitive: (type: Type) => boolean = containing((field) => field.sensitive);
export const hasWriteOnly: (type: Type) => boolean = containing((field) => field.writeOnly);

/** The legacy SDK gives every type an `id` that is both optional and computed, which others have no reason to do. */
export function looksLegacy(type: ObjectType): boolean {
  const id = type.byKey.get("id");
  return id?.computed === true && !id.readOnly;
}

export function unreadableSchema(what: string): PlinthError {
  return new PlinthError(`the provider's schema has ${what}, which Plinth cannot read`);
}
