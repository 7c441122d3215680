// The values of the Terraform language. They are immutable, and so are the arrays and maps handed to a constructor.
import type { Num } from "./big-float.ts";
import { normalize, sortedMap } from "./text.ts";
import {
  boolType,
  type CollectionType,
  dynamicType,
  hasDynamic,
  listType,
  mapType,
  type ObjectType,
  stringType,
  type TfType,
  type TupleType,
  tupleType,
  withoutOptional,
} from "./types.ts";

/** A set of marks, as bits. */
export type Marks = number;
export const SENSITIVE: Marks = 1;
export const EPHEMERAL: Marks = 2;
const ALL_MARKS = SENSITIVE | EPHEMERAL;
const HOLDS_UNKNOWN = 4;

export interface Bound {
  readonly value: NumberValue;
  readonly inclusive: boolean;
}

/** What is already certain about an unknown value. */
export interface Refinements {
  readonly notNull?: boolean | undefined;
  readonly prefix?: string | undefined;
  readonly min?: Bound | undefined;
  readonly max?: Bound | undefined;
  readonly minLength?: number | undefined;
  readonly maxLength?: number | undefined;
}

interface Variant<Kind, Content, Type = TfType> {
  readonly kind: Kind;
  readonly type: Type;
  readonly value: Content;
  /** The marks on the value as a whole. */
  readonly marks: Marks;
  /** Those, and the marks on any part of it. */
  readonly deepMarks: Marks;
  /** Neither the value nor any part of it is unknown. */
  readonly whollyKnown: boolean;
}

export type NullValue = Variant<"null", null>;
export type UnknownValue = Variant<"unknown", Refinements>;
export type StringValue = Variant<"string", string>;
export type BoolValue = Variant<"bool", boolean>;
export interface NumberValue extends Variant<"number", Num> {
  /** In bits: 512 for what was read from text, 64 for counts, 53 for doubles. It decides how results are rounded. */
  readonly precision: number;
}
export type ListValue = Variant<"list", readonly TfValue[], CollectionType>;
export type SetValue = Variant<"set", readonly TfValue[], CollectionType>;
export type TupleValue = Variant<"tuple", readonly TfValue[], TupleType>;
export type MapValue = Variant<"map", ReadonlyMap<string, TfValue>, CollectionType>;
export type ObjectValue = Variant<"object", ReadonlyMap<string, TfValue>, ObjectType>;
export type SequenceValue = ListValue | SetValue | TupleValue;
export type MappingValue = MapValue | ObjectValue;
export type TfValue = NullValue | UnknownValue | StringValue | BoolValue | NumberValue | SequenceValue | MappingValue;

/** One class for all kinds, so that V8 sees one shape wherever values flow. */
class Cell {
  declare readonly kind: TfValue["kind"];
  declare readonly value: TfValue["value"];
  declare readonly marks: Marks;
  declare readonly precision: number;
  /** The marks of the parts, and HOLDS_UNKNOWN. */
  declare readonly within: number;
  /** The type of a tuple or an object is worked out on first use: most are only ever indexed. */
  declare cachedType: TfType | undefined;

  constructor(kind: Cell["kind"], type: TfType | undefined, value: Cell["value"], within = 0, marks = 0, bits = 0) {
    this.kind = kind;
    this.value = value;
    this.marks = marks;
    this.precision = bits;
    this.within = within;
    this.cachedType = type;
  }

  get type(): TfType {
    this.cachedType ??= structuralType(this as TupleValue | ObjectValue);
    return this.cachedType;
  }

  get deepMarks(): Marks {
    return (this.marks | this.within) & ALL_MARKS;
  }

  get whollyKnown(): boolean {
    return (this.within & HOLDS_UNKNOWN) === 0;
  }
}

function structuralType(value: TupleValue | ObjectValue): TfType {
  if (value.kind === "tuple") return tupleType(value.value.map((item) => item.type));
  const attributes = new Map<string, TfType>();
  for (const [name, item] of value.value) attributes.set(name, item.type);
  return { kind: "object", attributes, optional: undefined };
}

function summarize(items: Iterable<TfValue>): number {
  let within = 0;
  for (const item of items) within |= item.marks | (item as Cell).within;
  return within;
}

export const TRUE = new Cell("bool", boolType, true) as BoolValue;
export const FALSE = new Cell("bool", boolType, false) as BoolValue;
export const boolValue = (value: boolean): BoolValue => (value ? TRUE : FALSE);

export const stringValue = (text: string): StringValue =>
  new Cell("string", stringType, normalize(text)) as StringValue;

export const nullValue = (type: TfType = dynamicType): NullValue =>
  new Cell("null", withoutOptional(type), null) as NullValue;
export const NULL = nullValue();

/** Where the element type has `any` in it, the elements say what it is. */
export function decidedType(element: TfType, items: Iterable<TfValue>): TfType {
  if (hasDynamic(element)) for (const { type } of items) if (type.kind !== "dynamic") return type;
  return element;
}

export const listValue = (element: TfType, items: readonly TfValue[]): ListValue =>
  new Cell("list", listType(decidedType(element, items)), items, summarize(items)) as ListValue;

export const tupleValue = (items: readonly TfValue[]): TupleValue =>
  new Cell("tuple", undefined, items, summarize(items)) as TupleValue;

export function mapValue(element: TfType, entries: Iterable<readonly [string, TfValue]>): MapValue {
  const map = sortedMap(entries);
  return new Cell("map", mapType(decidedType(element, map.values())), map, summarize(map.values())) as MapValue;
}

/** A caller that already has the object's exact type, as from a schema, saves work by passing it. */
export function objectValue(entries: Iterable<readonly [string, TfValue]>, type?: ObjectType): ObjectValue {
  const map = sortedMap(entries);
  return new Cell("object", type, map, summarize(map.values())) as ObjectValue;
}

// The three constructors below check nothing. Use `numberValue`, `unknownValue` and `setValue`.
export const rawNumber = (type: TfType, value: Num, precision: number): NumberValue =>
  new Cell("number", type, value, 0, 0, precision) as NumberValue;
export const rawUnknown = (type: TfType, refinements: Refinements): UnknownValue =>
  new Cell("unknown", type, refinements, HOLDS_UNKNOWN) as UnknownValue;
export const rawSet = (type: CollectionType, items: readonly TfValue[]): SetValue =>
  new Cell("set", type, items, summarize(items)) as SetValue;

/** The same value with exactly these marks on the whole. */
export function replaceMarks<T extends TfValue>(value: T, marks: Marks): T {
  if (value.marks === marks) return value;
  const cell = value as Cell;
  return new Cell(cell.kind, cell.cachedType, cell.value, cell.within, marks, cell.precision) as TfValue as T;
}

export const isSequence = (value: TfValue): value is SequenceValue =>
  value.kind === "tuple" || value.kind === "list" || value.kind === "set";

export const isMapping = (value: TfValue): value is MappingValue => value.kind === "object" || value.kind === "map";

/** The values directly inside a value. */
export function partsOf(value: TfValue): readonly TfValue[] {
  return isSequence(value) ? value.value : isMapping(value) ? [...value.value.values()] : [];
}
