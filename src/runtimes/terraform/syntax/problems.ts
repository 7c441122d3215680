import { type Diagnostic, PlinthError } from "../../../model/diagnostic.ts";
import { snippetOf, sortedForDisplay } from "../../problems.ts";
import { lineOf, positionOf, type Range } from "./source.ts";

/** A hint that costs something to make is a function, since `try` discards most problems unread. */
export type Hint = string | undefined | (() => string | undefined);

export interface Problem {
  readonly severity: "error" | "warning";
  readonly range: Range;
  /** Worded as a `Diagnostic`'s. */
  readonly message: string;
  readonly hint?: Hint;
}

/** A string that is marked sensitive stays off the screen, even though the file holds it in the clear. */
const withoutSecrets = (line: string): string =>
  line.replace(/(?<=\bsensitive\(\s?").*?(?=(?<!\\)"|$)/g, (secret) => "*".repeat(secret.length));

/** With the file, the line, and the line's text with the range underlined. */
export function diagnosticOf({ severity, range, message, hint }: Problem): Diagnostic {
  const source = positionOf(range);
  const text = range.file.confidential ? "" : withoutSecrets(lineOf(range.file, source.line));
  const detail = text.trim() === "" ? undefined : snippetOf(text, source, range.end - range.start);
  return { severity, message, source, detail, hint: typeof hint === "function" ? hint() : hint };
}

/** Collects what is wrong with a configuration, so that all of it is reported at once. */
export class Problems {
  readonly #errors: Problem[] = [];
  readonly #warnings: Problem[] = [];

  add(range: Range, message: string, hint?: Hint): undefined {
    this.#errors.push({ severity: "error", range, message, hint });
    return undefined;
  }

  warn(range: Range, message: string, hint?: Hint): undefined {
    this.#warnings.push({ severity: "warning", range, message, hint });
    return undefined;
  }

  addAll(problems: Iterable<Problem>): void {
    for (const problem of problems) (problem.severity === "error" ? this.#errors : this.#warnings).push(problem);
  }

  /** The number of errors. Compare it before and after a call to learn whether the call failed. */
  get count(): number {
    return this.#errors.length;
  }

  get errors(): readonly Problem[] {
    return this.#errors;
  }

  get warnings(): readonly Problem[] {
    return this.#warnings;
  }

  /** Removes and returns the errors that were added since there were `count`. */
  takeSince(count: number): Problem[] {
    return this.#errors.splice(count);
  }

  /** Throws the errors, sorted by place and without repeats. */
  throwIfAny(): void {
    if (this.count > 0) throw new PlinthError(sortedForDisplay(this.#errors.map(diagnosticOf)));
  }
}
