import type { Value } from "../../model/value.ts";

/** Properties by name. The key `"*"` gives the type of every property that is not named. */
export type Shape = { readonly [name: string]: AnyType };
export type AnyType = { readonly spec: TypeSpec };

export const REST = "*";

export type Form =
  | { readonly kind: "string" | "number" | "integer" | "boolean" | "asset" | "archive" | "any" }
  | { readonly kind: "list"; readonly items: AnyType }
  | { readonly kind: "object"; readonly properties: Shape }
  | { readonly kind: "enum"; readonly values: readonly (string | number | boolean)[] }
  | { readonly kind: "union"; readonly options: readonly AnyType[] }
  | { readonly kind: "resource"; readonly token?: string };

/** What a name is generated from. `seed` is 64 hex digits, the same in a preview and the update after it. */
export interface NameSource {
  readonly name: string;
  readonly seed: string;
}

/** Everything that a {@link Type}'s methods have said, as data. */
export interface TypeSpec {
  readonly form: Form;
  readonly optional?: boolean;
  readonly default?: Value;
  readonly generate?: (source: NameSource) => Value;
  /** What is generated is the default name, for which the stack's `pulumi:autonaming` stands in. */
  readonly autonamed?: boolean;
  readonly checks?: readonly ((value: never) => string | undefined)[];
  readonly description?: string;
  readonly deprecated?: string;
  readonly secret?: boolean;
  readonly secretWith?: readonly string[];
  readonly replaceOnChange?: boolean;
  readonly writeOnly?: boolean;
  readonly alsoOutput?: boolean;
  readonly stable?: boolean;
  readonly private?: boolean;
  readonly plain?: boolean;
}

/** The traits that change a property's TypeScript type. `filled`: it may be left out, yet always has a value. */
export type Trait = "optional" | "filled" | "writeOnly" | "alsoOutput" | "private" | "plain";

/** The type of a property. A handler sees a `T`, and a program gives an `Arg`. Each method returns a new type. */
export class Type<T, Arg = T, Traits extends Trait = never> {
  /** For inference only: it has no value. */
  declare readonly inferred: { readonly value: T; readonly arg: Arg; readonly traits: Traits };
  readonly spec: TypeSpec;

  constructor(spec: TypeSpec) {
    this.spec = spec;
  }

  optional(): Type<T, Arg, Traits | "optional"> {
    return new Type({ ...this.spec, optional: true });
  }

  default(value: T): Type<T, Arg, Traits | "filled"> {
    return new Type({ ...this.spec, default: value as Value });
  }

  /** An input that is made up when it is left out, and then kept. By default, the resource's name and 7 hex digits. */
  generated(
    ...[generate]: string extends T ? [((source: NameSource) => T)?] : [(source: NameSource) => T]
  ): Type<T, Arg, Traits | "filled"> {
    return new Type({
      ...this.spec,
      generate: (generate ?? suffixedName) as TypeSpec["generate"],
      autonamed: !generate,
    });
  }

  /** A further rule, applied once the value is known. Return what is wrong with it: "must be at least 1". */
  check(rule: (value: T) => string | undefined): Type<T, Arg, Traits> {
    return new Type({ ...this.spec, checks: [...(this.spec.checks ?? []), rule] });
  }

  describe(description: string): Type<T, Arg, Traits> {
    return new Type({ ...this.spec, description });
  }

  /** Warns whoever sets it. `advice` says what to use instead. */
  deprecated(advice: string): Type<T, Arg, Traits> {
    return new Type({ ...this.spec, deprecated: advice });
  }

  /** Always secret, however it was given. */
  secret(): Type<T, Arg, Traits> {
    return new Type({ ...this.spec, secret: true });
  }

  /** An output that is secret whenever one of these inputs is; with no names, whenever any input is. */
  secretWith(...inputs: string[]): Type<T, Arg, Traits> {
    return new Type({ ...this.spec, secretWith: inputs });
  }

  /** A change to this input replaces the resource. On a setting: a change means another place, with other objects. */
  replaceOnChange(): Type<T, Arg, Traits> {
    return new Type({ ...this.spec, replaceOnChange: true });
  }

  /** An input that reaches `create` and `update` and is never stored, so a change to it alone is not noticed. */
  writeOnly(): Type<T, Arg, Traits | "writeOnly"> {
    return new Type({ ...this.spec, writeOnly: true, secret: true });
  }

  /** An input that is repeated, verbatim, as an output. It is known in every preview in which the input is. */
  alsoOutput(): Type<T, Arg, Traits | "alsoOutput"> {
    return new Type({ ...this.spec, alsoOutput: true });
  }

  /** An output that no update changes, so it stays known in the preview of one. */
  stable(): Type<T, Arg, Traits> {
    return new Type({ ...this.spec, stable: true });
  }

  /** An output for the resource's own handlers: stored, and never shown or given to a program. */
  private(): Type<T, Arg, Traits | "private"> {
    return new Type({ ...this.spec, private: true });
  }

  /** An input that a component or method gets as a plain value instead of an `Output`. */
  plain(): Type<T, Arg, Traits | "plain"> {
    return new Type({ ...this.spec, plain: true });
  }
}

function suffixedName({ name, seed }: NameSource): string {
  return `${name}-${seed.slice(0, 7)}`;
}

/** Whether a property has to be given. */
export function isRequired({ spec }: AnyType): boolean {
  return !spec.optional && spec.default === undefined && !spec.generate;
}

/** The type of a shape's property, whether it is named or not. */
export function propertyOf(shape: Shape, name: string): AnyType | undefined {
  return Object.hasOwn(shape, name) ? shape[name] : shape[REST];
}

const namedCache = new WeakMap<Shape, readonly (readonly [string, AnyType])[]>();

export function namedProperties(shape: Shape): readonly (readonly [string, AnyType])[] {
  let entries = namedCache.get(shape);
  if (!entries) {
    entries = Object.entries(shape).filter(([name]) => name !== REST);
    namedCache.set(shape, entries);
  }
  return entries;
}
