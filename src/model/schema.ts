import type { Value } from "./value.ts";

/** The type of a property, whichever kind of package it comes from. */
export type TypeSchema =
  | { readonly kind: "string" | "number" | "integer" | "boolean" | "asset" | "archive" | "any" }
  | { readonly kind: "list"; readonly items: TypeSchema }
  | { readonly kind: "map"; readonly values: TypeSchema }
  | { readonly kind: "object"; readonly properties: PropertySchemas }
  | { readonly kind: "enum"; readonly values: readonly (string | number | boolean)[] }
  | { readonly kind: "union"; readonly options: readonly TypeSchema[] }
  /** A reference to a resource, of the given type if there is one. */
  | { readonly kind: "resource"; readonly token?: string }
  /** A type that {@link PackageSchema.type} defines. It may refer to itself. */
  | { readonly kind: "named"; readonly token: string };

export interface PropertySchema {
  readonly type: TypeSchema;
  readonly description?: string;
  /** An input that must be given, or an output that is always there. */
  readonly required?: boolean;
  readonly secret?: boolean;
  /** A component's input that has to be a plain value, not an output. */
  readonly plain?: boolean;
  readonly default?: Value;
  readonly deprecated?: string;
}

export type PropertySchemas = { readonly [name: string]: PropertySchema };

export interface FunctionSchema {
  readonly token: string;
  readonly description?: string;
  readonly deprecated?: string;
  readonly inputs: PropertySchemas;
  readonly outputs: PropertySchemas;
  /** It also takes inputs that are not listed. */
  readonly otherInputs?: boolean;
  /** It also gives outputs that are not listed. */
  readonly otherOutputs?: boolean;
}

export interface ResourceSchema extends FunctionSchema {
  readonly component: boolean;
  /** Method names, and the tokens of the functions that describe them. */
  readonly methods?: { readonly [name: string]: string };
}

/** What a package offers. Members are looked up one at a time, because a cloud's whole schema takes seconds to load. */
export interface PackageSchema {
  readonly name: string;
  readonly version: string | undefined;
  readonly description?: string;
  readonly config: PropertySchemas;
  /** The package also serves tokens that it does not list, as Kubernetes does for custom resources. */
  readonly open?: boolean;
  resourceTokens(): readonly string[];
  functionTokens(): readonly string[];
  /** Also finds a member by another spelling that the package accepts; the result's `token` is the one to use. */
  resource(token: string): ResourceSchema | undefined;
  function(token: string): FunctionSchema | undefined;
  type(token: string): TypeSchema | undefined;
}
