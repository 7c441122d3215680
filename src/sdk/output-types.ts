import type { Archive, Asset } from "./asset.ts";
import { output } from "./combinators.ts";
import { isOutput } from "./output.ts";
import type { Resource } from "./resource.ts";

/** What every output can do. */
export interface OutputInstance<T> {
  /**
   * An output of what `callback` makes of this one's value. It keeps this one's dependencies and secrecy. While any
   * part of the value is unknown, as it may be in a preview, the callback is not called and the result is unknown.
   */
  apply<U>(callback: (value: T) => Promise<OutputInstance<U>>): Output<U>;
  apply<U>(callback: (value: T) => Promise<U>): Output<U>;
  apply<U>(callback: (value: T) => OutputInstance<U>): Output<U>;
  apply<U>(callback: (value: T) => U): Output<Settled<U>>;
}

/** A value that a deployment will produce. Reading one of its properties gives an output of that property. */
export type Output<T> = OutputInstance<T> & Lifted<T>;

// Beside the type, since only one declaration of a name can be exported, and users' declaration files must reach this one.
export const Output: {
  readonly create: typeof output;
  isInstance<T = unknown>(value: unknown): value is Output<T>;
  [Symbol.hasInstance](value: unknown): boolean;
} = {
  create: output,
  isInstance: <T>(value: unknown): value is Output<T> => isOutput(value),
  [Symbol.hasInstance]: isOutput,
};

/** A value, or a promise or output of one. */
export type Input<T> = T | Promise<T> | OutputInstance<T>;
export type Inputs = Record<string, unknown>;

type Callable = (...args: never[]) => unknown;
type Scalar = string | number | bigint | boolean | symbol | null | undefined;
type BuiltIn = Date | RegExp | Uint8Array | ReadonlyMap<unknown, unknown> | ReadonlySet<unknown>;
/** Values that are passed on as they are, without a look inside. */
type Opaque = Scalar | Callable | Resource | Asset | Archive | BuiltIn;
type NonEmptyTuple = readonly [unknown, ...unknown[]];

/** `T` without the promises and outputs around it. */
export type Settled<T> = T extends Promise<infer U> ? Settled<U> : T extends OutputInstance<infer U> ? U : T;

/** `T` without promises and outputs at any depth: {@link Settled}, applied to `T` and then to each of its members. */
export type Unwrap<T> = WithSettledMembers<Settled<T>>;

type WithSettledMembers<T> = T extends Opaque ? T : T extends object ? Container<T> : T;

/** A tuple keeps its positions, as an object keeps its keys. Any other array becomes a plain, writable one. */
type Container<T> = T extends readonly unknown[]
  ? T extends NonEmptyTuple
    ? UnwrappedObject<T>
    : UnwrappedArray<T[number]>
  : UnwrappedObject<T>;

export type UnwrappedArray<T> = Array<Unwrap<T>>;
export type UnwrappedObject<T> = { [Key in keyof T]: Unwrap<T[Key]> };

/** The properties of an output. Those of a value that may be absent may be absent too. */
export type Lifted<T> = [NonNullable<T>] extends [never]
  ? unknown
  : LiftedParts<NonNullable<T>, [Extract<T, null | undefined>] extends [never] ? never : undefined>;

type LiftedParts<T, Absent> = [T] extends [string]
  ? { readonly length: Output<number | Absent> }
  : [T] extends [NonEmptyTuple]
    ? LiftedObject<Pick<T, Extract<keyof T, `${number}` | "length">>, Absent>
    : [T] extends [readonly (infer Item)[]]
      ? LiftedArray<Item, Absent>
      : [T] extends [object]
        ? LiftedObject<T, Absent>
        : unknown;

export type LiftedObject<T, Absent = never> = {
  readonly [Key in DataKeys<T> & keyof T]: Output<Settled<T[Key]> | Absent>;
};
type DataKeys<T> = Exclude<{ [Key in keyof T]-?: T[Key] extends Callable ? never : Key }[keyof T], "apply" | "then">;

export interface LiftedArray<T, Absent = never> {
  readonly length: Output<number | Absent>;
  readonly [index: number]: Output<Settled<T> | Absent>;
}
