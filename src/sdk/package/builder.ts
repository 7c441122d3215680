import type { ArchiveValue, AssetValue, Value } from "../../model/value.ts";
import type { Archive, Asset } from "../asset.ts";
import type { Input } from "../output-types.ts";
import type { Resource } from "../resource.ts";
import type { ArgOf, Args, ValueOf, Values } from "./infer.ts";
import { type AnyType, type Form, REST, type Shape, Type } from "./type.ts";

const of = <T, Arg = T>(form: Form): Type<T, Arg> => new Type({ form });

/** Builds the types of a package's settings, inputs and outputs. */
export const t = {
  string: (): Type<string> => of({ kind: "string" }),
  number: (): Type<number> => of({ kind: "number" }),
  integer: (): Type<number> => of({ kind: "integer" }),
  boolean: (): Type<boolean> => of({ kind: "boolean" }),
  asset: (): Type<AssetValue, Asset> => of({ kind: "asset" }),
  archive: (): Type<ArchiveValue, Archive> => of({ kind: "archive" }),
  /** Any value at all. A handler has to narrow it. */
  any: (): Type<Value, unknown> => of({ kind: "any" }),

  list: <Item extends AnyType>(items: Item): Type<readonly ValueOf<Item>[], readonly Input<ArgOf<Item>>[]> =>
    of({ kind: "list", items }),

  map: <Item extends AnyType>(
    values: Item,
  ): Type<{ readonly [key: string]: ValueOf<Item> }, { readonly [key: string]: Input<ArgOf<Item>> }> =>
    of({ kind: "object", properties: { [REST]: values } }),

  object: <S extends Shape>(properties: S): Type<Values<S>, Args<S>> => of({ kind: "object", properties }),

  enum: <const Choice extends string | number | boolean>(...values: [Choice, ...Choice[]]): Type<Choice> =>
    of({ kind: "enum", values }),

  /** The first option that fits is used. */
  union: <Options extends [AnyType, ...AnyType[]]>(
    ...options: Options
  ): Type<ValueOf<Options[number]>, ArgOf<Options[number]>> => of({ kind: "union", options }),

  /** A whole resource, of the given type if there is one. For components and their methods. */
  resource: <R extends Resource = Resource>(token?: string): Type<R> => of({ kind: "resource", token }),
} as const;
