// What a program's files say, once parsed.
import type { SourcePosition } from "../../../model/diagnostic.ts";
import type { TypeSchema } from "../../../model/schema.ts";
import type { Value } from "../../../model/value.ts";
import type { Builtin } from "../run/builtins.ts";

interface Placed {
  readonly source: SourcePosition;
}

export type Expr =
  | Literal
  | MapExpr
  | Reference
  | Invoke
  | (Placed & { readonly kind: "list"; readonly items: readonly Expr[] })
  | (Placed & { readonly kind: "text"; readonly parts: readonly (string | Reference)[] })
  | (Placed & { readonly kind: "builtin"; readonly builtin: Builtin; readonly argument: Expr })
  | (Placed & { readonly kind: "if"; readonly test: Expr; readonly yes: Expr; readonly no: Expr })
  | (Placed & { readonly kind: "stackReference"; readonly stack: string; readonly output: Expr })
  | (Placed & { readonly kind: "slot"; readonly slot: string });

export interface Literal extends Placed {
  readonly kind: "literal";
  readonly value: Value;
  /** How a number or a boolean was typed. */
  readonly spelling?: string;
}

export interface MapExpr extends Placed {
  readonly kind: "map";
  readonly entries: readonly { readonly key: Expr; readonly value: Expr }[];
}

export interface Reference extends Placed {
  readonly kind: "reference";
  readonly root: string;
  readonly path: readonly (string | number | Reference)[];
}

export interface Invoke extends Placed {
  readonly kind: "invoke";
  readonly token: string;
  readonly args: Expr;
  readonly options: Options;
  readonly returns?: string;
}

export type Options = ReadonlyMap<string, Expr>;

/** A program, a module or a component. */
export interface Body extends Placed {
  readonly kind: "program" | "module" | "component";
  /** Relative paths start here. */
  readonly directory: string;
  readonly description?: string;
  /** The named providers that a call has to pass, such as `aws.replica`. */
  readonly slots: readonly string[];
  readonly declarations: Map<string, Declaration>;
  readonly outputs: ReadonlyMap<string, Expr>;
}

export type Declaration = Input | Variable | Resource | Call;

interface Keyed extends Placed {
  /** What expressions call it. */
  readonly key: string;
}

/** A config value of a program, or an input of a module. */
export interface Input extends Keyed {
  readonly kind: "input";
  /** Its key in the stack's config, if that is another. */
  readonly name?: string;
  readonly type: TypeSchema;
  /** The type is only that of the default, so other values are let through. */
  readonly inferred: boolean;
  readonly secret: boolean;
  readonly default?: Expr;
  readonly description?: string;
}

export interface Variable extends Keyed {
  readonly kind: "variable";
  readonly value: Expr;
}

export interface Instantiable extends Keyed {
  readonly name: string;
  readonly type: string;
  readonly properties: Expr;
  readonly options: Options;
  readonly forEach?: Expr;
  readonly when?: Expr;
}

export interface Resource extends Instantiable {
  readonly kind: "resource";
  readonly typeSource: SourcePosition;
  /** The ID under `get`. */
  readonly id?: Expr;
  readonly defaultProvider: boolean;
}

/** A use of a module, or of a component that the same file defines. */
export interface Call extends Instantiable {
  readonly kind: "call";
  readonly origin?: ModuleOrigin;
  /** By package, or by slot. */
  readonly providers: ReadonlyMap<string, Expr>;
  /** The loader sets it. */
  body?: Body;
}

export interface ModuleOrigin extends Placed {
  readonly address: string;
  readonly version?: string;
}

/** Pulumi and kubectl read `0644` as octal, as YAML 1.1 does, and file modes are written so. */
export const OCTAL = /^([+-]?)0([0-7]+)$/;

export const MODULE_TYPE = "plinth:yaml:Module";

export const isInstantiable = (declaration: Declaration): declaration is Resource | Call =>
  declaration.kind === "resource" || declaration.kind === "call";

export const inputsOf = ({ declarations }: Body): Input[] =>
  [...declarations.values()].filter((declaration) => declaration.kind === "input");

export const slotPackage = (slot: string): string => slot.replace(/\..*/s, "");

export function literalText(expr: Expr | undefined): string | undefined {
  if (expr?.kind !== "literal") return undefined;
  return typeof expr.value === "string" ? expr.value : expr.spelling;
}

/** An expression's direct subexpressions. */
export function partsOf(expr: Expr): readonly Expr[] {
  switch (expr.kind) {
    case "literal":
    case "slot":
      return [];
    case "list":
      return expr.items;
    case "map":
      return expr.entries.flatMap(({ key, value }) => [key, value]);
    case "reference":
      return expr.path.filter((step) => typeof step === "object");
    case "text":
      return expr.parts.filter((part) => typeof part === "object");
    case "builtin":
      return [expr.argument];
    case "if":
      return [expr.test, expr.yes, expr.no];
    case "invoke":
      return [expr.args, ...expr.options.values()];
    case "stackReference":
      return [expr.output];
  }
}

/** The expressions at the top of a declaration. */
export function expressionsOf(declaration: Declaration): Expr[] {
  if (declaration.kind === "input") return declaration.default ? [declaration.default] : [];
  if (declaration.kind === "variable") return [declaration.value];
  const { forEach, when, properties, options } = declaration;
  const others = declaration.kind === "call" ? declaration.providers.values() : [declaration.id];
  return [forEach, when, properties, ...options.values(), ...others].filter((expr) => expr !== undefined);
}

export function walk(expr: Expr, visit: (expr: Expr) => void): void {
  visit(expr);
  for (const part of partsOf(expr)) walk(part, visit);
}
