// A definition as the code that runs it sees it: whatever the author's types were, values are `ValueMap`s.
import type { Value } from "../../model/value.ts";
import type {
  ComponentHandlers,
  FunctionHandlers,
  Member,
  MethodHandlers,
  PackageHandlers,
  ResourceHandlers,
  Signature,
} from "./definition.ts";
import type { Shape, Type } from "./type.ts";

type Open = { readonly "*": Type<Value, unknown> };
export type Shaped = Signature<Shape, Shape>;
type ByName<T> = { readonly [name: string]: T };

export type ErasedResource = Shaped & ResourceHandlers<Open, Open, unknown>;
export type ErasedFunction = Shaped & FunctionHandlers<Open, Open, unknown>;
export type ErasedMethod = Shaped & MethodHandlers<Open, Open, unknown, Open, Open>;
export type ErasedComponent = Shaped &
  ComponentHandlers<Open, Open, unknown, Open> & { readonly methods?: ByName<ErasedMethod> };

export interface ErasedDefinition extends Omit<PackageHandlers<Open, unknown>, "config"> {
  readonly config?: Shape;
  readonly resources?: ByName<ErasedResource>;
  readonly functions?: ByName<ErasedFunction>;
  readonly components?: ByName<ErasedComponent>;
}

export const NO_PROPERTIES: Shape = {};

export function tokenOf(packageName: string, key: string, member: Member): string {
  return member.token ?? `${packageName}:index:${key}`;
}

export const methodToken = (componentToken: string, method: string): string => `${componentToken}/${method}`;

// A registered symbol, because a package may have been defined with a second installed copy of Plinth.
export const DEFINITION: unique symbol = Symbol.for("plinth.package");

/** What `definePackage` returns, without its members. */
export interface Package {
  readonly name: string;
  readonly version: string | undefined;
  readonly [DEFINITION]: ErasedDefinition;
}

export function isPackage(value: unknown): value is Package {
  return typeof value === "object" && value !== null && DEFINITION in value;
}
