import type { Range } from "./source.ts";

/** An expression of either syntax. To look inside one without evaluating it, use `static.ts`, which knows both. */
export type Expression =
  | Literal
  | NumberLiteral
  | Template
  | TemplateFor
  | Wrapped
  | Traversal
  | Access
  | Index
  | Splat
  | SplatItem
  | Call
  | Unary
  | Binary
  | Conditional
  | TupleConstructor
  | ObjectConstructor
  | For
  | JsonString;

interface Node<Kind extends string> {
  readonly kind: Kind;
  readonly range: Range;
}

/** `true`, `false`, `null`, or a string with no interpolation. */
export interface Literal extends Node<"literal"> {
  readonly value: string | boolean | null;
}

export interface NumberLiteral extends Node<"number"> {
  /** In decimal, perhaps with an exponent, so that no digit is lost. */
  readonly text: string;
}

/** The parts are converted to strings and joined. `%{ if }` is a conditional between two templates. */
export interface Template extends Node<"template"> {
  readonly parts: readonly Expression[];
}

/** `%{ for }`: the strings that the loop gives, joined. */
export interface TemplateFor extends Node<"templateFor"> {
  readonly loop: For;
}

/** `(inner)`, or `"${inner}"`. Both have the value of `inner`, of whatever type. */
export interface Wrapped extends Node<"parentheses" | "interpolation"> {
  readonly inner: Expression;
}

/** `.name`, or `[key]` with a literal key. */
export type Step =
  | { readonly kind: "attribute"; readonly name: string; readonly range: Range }
  | { readonly kind: "index"; readonly key: Literal | NumberLiteral; readonly range: Range };

/** A name and the constant steps after it: `aws_instance.web[0].id`. */
export interface Traversal extends Node<"traversal"> {
  readonly root: string;
  readonly steps: readonly Step[];
}

/** Constant steps after anything but a name: `f().id`. */
export interface Access extends Node<"access"> {
  readonly source: Expression;
  readonly steps: readonly Step[];
}

/** `source[key]`, where the key is not a literal. */
export interface Index extends Node<"index"> {
  readonly source: Expression;
  readonly key: Expression;
}

/** `source[*].a` or `source.*.a`. `each` is evaluated for each element, which its {@link SplatItem} stands for. */
export interface Splat extends Node<"splat"> {
  readonly source: Expression;
  readonly each: Expression;
}

export type SplatItem = Node<"splatItem">;

export interface Call extends Node<"call"> {
  /** With its namespace: `provider::time::rfc3339_parse`. */
  readonly name: string;
  readonly args: readonly Expression[];
  /** The last argument is followed by `...`. */
  readonly expandsLast: boolean;
}

export interface Unary extends Node<"unary"> {
  readonly operator: "-" | "!";
  readonly operand: Expression;
}

export type BinaryOperator = "||" | "&&" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "+" | "-" | "*" | "/" | "%";

export interface Binary extends Node<"binary"> {
  readonly operator: BinaryOperator;
  readonly left: Expression;
  readonly right: Expression;
}

export interface Conditional extends Node<"conditional"> {
  readonly condition: Expression;
  readonly whenTrue: Expression;
  readonly whenFalse: Expression;
}

export interface TupleConstructor extends Node<"tuple"> {
  readonly items: readonly Expression[];
}

export interface ObjectItem {
  /** A traversal with no steps is the key itself, not a reference. */
  readonly key: Expression;
  readonly value: Expression;
}

export interface ObjectConstructor extends Node<"object"> {
  readonly items: readonly ObjectItem[];
  /** Written in JSON, where a key may not repeat, and where the object may turn out to be a block. */
  readonly json?: boolean;
}

export interface For extends Node<"for"> {
  readonly keyName: string | undefined;
  readonly valueName: string;
  readonly collection: Expression;
  /** Present if the result is an object. */
  readonly key: Expression | undefined;
  readonly value: Expression;
  readonly condition: Expression | undefined;
  /** The value is followed by `...`, which groups the values of each key. */
  readonly groups: boolean;
}

/** A string in a JSON file. Its use decides whether it is a template, plain text, a reference or a type. */
export interface JsonString extends Node<"jsonString"> {
  readonly text: string;
}
