import type { Hint, Problem, Problems } from "../syntax/problems.ts";
import type { Range } from "../syntax/source.ts";
import type { Expression } from "../syntax/tree.ts";
import { convert, DYNAMIC, type Marks, type TfType, type TfValue, ValueError } from "../values/index.ts";
import type { Bindings, Scope } from "./scope.ts";

/**
 * The evaluation of one expression. A part that fails records an error and stands as an unknown value, so that the
 * other parts report their errors too, and so that a branch that is not taken still has a type.
 */
export abstract class Evaluation {
  readonly errors: Problem[] = [];
  abstract readonly scope: Scope;
  /** How many template files are being rendered around this expression. */
  abstract readonly templateDepth: number;
  bindings: Bindings | undefined;
  /** The element that the innermost splat is at. */
  splatItem: TfValue = DYNAMIC;

  abstract value(node: Expression): TfValue;

  abstract constant(node: Expression, problems: Problems): TfValue;

  /** An evaluation that sees the same functions, and no names but these. */
  abstract forTemplate(variables: ReadonlyMap<string, TfValue>): Evaluation;

  fail(range: Range, message: string, hint?: Hint): TfValue {
    this.errors.push({ severity: "error", range, message, hint });
    return DYNAMIC;
  }

  /** Records what an operation on values threw. */
  absorb(error: unknown, range: Range, context?: string, hint?: Hint): TfValue {
    if (!(error instanceof ValueError)) throw error;
    return this.fail(range, context ? `${context}: ${error.message}` : error.message, hint);
  }

  /** `what` names the value in an error, after which the result is undefined. */
  required(value: TfValue, type: TfType, range: Range, what: string): TfValue | undefined {
    if (value.kind === "null") this.fail(range, `${what} must not be null`);
    else {
      try {
        return convert(value, type);
      } catch (error) {
        this.absorb(error, range, `${what} is not valid`);
      }
    }
    return undefined;
  }

  /** The value, and apart from it the errors, which the caller may drop. */
  trial(node: Expression): [TfValue, Problem[]] {
    const before = this.errors.length;
    return [this.value(node), this.errors.splice(before)];
  }

  keep(errors: readonly Problem[]): void {
    for (const error of errors) this.errors.push(error);
  }

  /** The elements of a marked collection carry no marks of their own, so errors about them might quote them. */
  withholdSince(count: number, marks: Marks): void {
    if (marks === 0) return;
    for (const { range } of this.errors.splice(count)) {
      this.fail(range, "this failed, and the reason is not shown because the collection is sensitive or ephemeral");
    }
  }
}
