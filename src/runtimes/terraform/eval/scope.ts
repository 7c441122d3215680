import type { FunctionHost, TfFunction } from "../functions/index.ts";
import type { Problems } from "../syntax/problems.ts";
import type { TfValue } from "../values/index.ts";
import type { Reference } from "./reference.ts";

export type Host = Omit<FunctionHost, "renderTemplate" | "parseVariables">;

/** What an expression can see. */
export interface Scope {
  /**
   * The value of `reference.address`, such as the whole tuple of a resource with `count`. The evaluator applies the
   * steps. `try` does not hide a problem that is added here.
   */
  valueOf(reference: Reference, problems: Problems): TfValue;
  /** Without it, no function may be called. */
  readonly host: Host | undefined;
  /** `name` is whole: `provider::time::rfc3339_parse`. */
  providerFunction?(name: string): TfFunction | undefined;
}

/** Names that hide the scope's: those of `for` expressions, `dynamic` blocks and template files. */
export interface Bindings {
  readonly name: string;
  readonly value: TfValue;
  readonly outer: Bindings | undefined;
}
