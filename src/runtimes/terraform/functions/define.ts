// Declares built-in functions so that their bodies receive arguments of the declared kinds.
import {
  aType,
  boolType,
  boolValue,
  dynamicType,
  type ListValue,
  listType,
  listValue,
  type NumberValue,
  numberText,
  numberType,
  type StringValue,
  stringType,
  stringValue,
  type TfType,
  type TfValue,
  toBigInt,
} from "../values/index.ts";
import { FunctionError, type FunctionHost, type Parameter, type TfFunction } from "./function.ts";

export type Functions = Readonly<Record<string, TfFunction>>;

/** `accepts` exists only for the type checker. */
export interface Typed<V extends TfValue> extends Parameter {
  readonly accepts?: V;
}
type Allowances = Omit<Parameter, "name" | "type">;
type Accepted<P> = { [K in keyof P]: P[K] extends Typed<infer V> ? V : never };
type Declared<P> = { [K in keyof P]: TfValue };

export const param = <V extends TfValue = TfValue>(name: string, type: TfType, allow?: Allowances): Typed<V> => ({
  name,
  type,
  ...allow,
});
export const anyParam = (name: string, allow?: Allowances): Typed<TfValue> => param(name, dynamicType, allow);
export const stringParam = (name: string): Typed<StringValue> => param(name, stringType);
export const numberParam = (name: string): Typed<NumberValue> => param(name, numberType);
export const listParam = (name: string, element: TfType = dynamicType): Typed<ListValue> =>
  param(name, listType(element));

/** For a function that looks after its argument's marks itself, usually to leave them on the parts that have them. */
export const marked = <V extends TfValue>(typed: Typed<V>): Typed<V> => ({ ...typed, allowMarked: true });
export const ANYTHING: Allowances = { allowNull: true, allowUnknown: true, allowDynamic: true };

interface Definition<P extends readonly Typed<TfValue>[], Rest extends TfValue> {
  readonly parameters: P;
  readonly variadic?: Typed<Rest>;
  readonly returns: TfType | ((args: readonly [...Declared<P>, ...TfValue[]], host: FunctionHost) => TfType);
  /** True unless it is given. */
  readonly neverNull?: boolean;
  run(args: readonly [...Accepted<P>, ...Rest[]], type: TfType, host: FunctionHost): TfValue;
}

export function define<const P extends readonly Typed<TfValue>[], Rest extends TfValue = never>(
  definition: Definition<P, Rest>,
): TfFunction {
  const { parameters, variadic, returns, neverNull = true, run } = definition;
  return { parameters, variadic, returns, neverNull, run } as unknown as TfFunction;
}

/** For the few functions whose unknown result Terraform does not know to be not null. */
export const unrefined = (fn: TfFunction): TfFunction => ({ ...fn, neverNull: false });

/** A function from strings to a string. */
export const textFunction = (names: readonly string[], run: (...texts: string[]) => string): TfFunction =>
  define({
    parameters: names.map(stringParam),
    returns: stringType,
    run: (args) => stringValue(run(...args.map(({ value }) => value))),
  });

/** A function from strings to a bool. */
export const textTest = (names: readonly string[], run: (...texts: string[]) => boolean): TfFunction =>
  define({
    parameters: names.map(stringParam),
    returns: boolType,
    run: (args) => boolValue(run(...args.map(({ value }) => value))),
  });

export const stringList = (texts: readonly string[]): ListValue => listValue(stringType, texts.map(stringValue));

/** The strings of a wholly known list. */
export function stringsOf(list: ListValue, position: number): string[] {
  return list.value.map((item, index) => {
    if (item.kind !== "string") throw new FunctionError(`element ${index} is null, and must be a string`, position);
    return item.value;
  });
}

export function bigIntegerOf(number: NumberValue, position: number): bigint {
  const integer = toBigInt(number);
  if (integer === undefined) throw new FunctionError("a whole number is required", position, numberText(number));
  return integer;
}

/** A whole number that fits in 64 bits. */
export function integerOf(number: NumberValue, position: number): number {
  if (Number.isInteger(number.value)) return (number.value as number) + 0;
  const integer = bigIntegerOf(number, position);
  if (BigInt.asIntN(64, integer) !== integer) throw new FunctionError("the number is too large", position);
  return Number(integer);
}

export const wrongType = (wanted: string, given: TfValue, position: number): FunctionError =>
  new FunctionError(`${wanted} is required, but this is ${aType(given.type)}`, position);

/** Far above real use, and well below what would exhaust memory. */
export function checkSize(size: number, what: string): number {
  const limit = 10_000_000;
  if (size > limit) throw new FunctionError(`${what} must be at most ${limit}`);
  return size;
}
