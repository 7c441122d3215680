// The parts of Pulumi's package schema (JSON) that have a meaning in `model/schema.ts`.
import type { Json } from "../../../model/value-json.ts";

export type ByName<T> = { readonly [name: string]: T };

export interface TypeSpec {
  readonly type?: string;
  readonly $ref?: string;
  readonly items?: TypeSpec;
  readonly additionalProperties?: TypeSpec;
  readonly oneOf?: readonly TypeSpec[];
  readonly plain?: boolean;
}

export interface Documented {
  readonly description?: string;
  readonly deprecationMessage?: string;
}

export interface PropertySpec extends TypeSpec, Documented {
  readonly const?: string | number | boolean;
  readonly default?: Json;
  readonly defaultInfo?: { readonly environment?: readonly string[] };
  readonly secret?: boolean;
}

export interface ObjectSpec extends Documented {
  readonly type?: string;
  readonly properties?: ByName<PropertySpec>;
  readonly required?: readonly string[];
}

export interface NamedTypeSpec extends ObjectSpec {
  readonly enum?: readonly { readonly value: string | number | boolean }[];
}

export interface ResourceSpec extends ObjectSpec {
  readonly inputProperties?: ByName<PropertySpec>;
  readonly requiredInputs?: readonly string[];
  readonly isComponent?: boolean;
  /** It exists only in hand-written SDK code: the plugin does not serve it. */
  readonly isOverlay?: boolean;
  readonly methods?: ByName<string>;
}

export interface FunctionSpec extends Documented {
  readonly inputs?: ObjectSpec;
  /** An object's properties, or the type of a single value. */
  readonly outputs?: ObjectSpec & TypeSpec;
  readonly isOverlay?: boolean;
}

export interface PackageSpec {
  readonly name: string;
  readonly version?: string;
  readonly description?: string;
  /** `defaults` is the list of required settings, despite its name. */
  readonly config?: { readonly variables?: ByName<PropertySpec>; readonly defaults?: readonly string[] };
  readonly provider?: ResourceSpec;
  readonly types?: ByName<NamedTypeSpec>;
  readonly resources?: ByName<ResourceSpec>;
  readonly functions?: ByName<FunctionSpec>;
  /** Set by a plugin that was given parameters. `parameter` is in base64. */
  readonly parameterization?: { readonly baseProvider?: { readonly version?: string }; readonly parameter?: string };
  readonly language?: Json;
}

export const BUILT_IN_REFS = {
  any: "pulumi.json#/Any",
  asset: "pulumi.json#/Asset",
  archive: "pulumi.json#/Archive",
} as const;
