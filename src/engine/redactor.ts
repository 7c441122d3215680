import type { Diagnostic } from "../model/diagnostic.ts";
import { isSecret, SECRET_TEXT, type Value } from "../model/value.ts";
import { someValue } from "../model/value-walk.ts";

/** Hiding shorter texts would garble every message, and show where they occur. */
const MIN_LENGTH = 4;

/** Keeps the secrets that a run has met out of free text: a provider's errors, a program's output. */
export class Redactor {
  readonly #seen = new Set<string>();
  #longestFirst: string[] | undefined;

  /** Notes the secrets in some values, and says whether there were any. */
  learn(...values: readonly (Value | undefined)[]): boolean {
    let found = false;
    const noteLeaf = (leaf: Value): boolean => {
      if (typeof leaf === "string" || typeof leaf === "number" || typeof leaf === "bigint") this.#note(String(leaf));
      return false;
    };
    for (const value of values) {
      someValue(value ?? null, (part) => {
        if (isSecret(part)) found = !someValue(part.value, noteLeaf);
        return false;
      });
    }
    return found;
  }

  text(text: string): string {
    this.#longestFirst ??= [...this.#seen].sort((a, b) => b.length - a.length);
    return this.#longestFirst.reduce((rest, secret) => rest.replaceAll(secret, SECRET_TEXT), text);
  }

  diagnostic(diagnostic: Diagnostic): Diagnostic {
    if (this.#seen.size === 0) return diagnostic;
    const { message, detail, hint } = diagnostic;
    return {
      ...diagnostic,
      message: this.text(message),
      detail: detail && this.text(detail),
      hint: hint && this.text(hint),
    };
  }

  #note(secret: string): void {
    if (secret.length < MIN_LENGTH || this.#seen.has(secret)) return;
    // Output arrives a line at a time, and errors often quote a value as JSON. Short lines are mere punctuation or keys.
    const lines = secret.split(/\r?\n/).map((line) => line.trim());
    const forms = [
      secret,
      JSON.stringify(secret).slice(1, -1),
      ...lines.filter((line) => line.length >= 2 * MIN_LENGTH),
    ];
    for (const form of forms) this.#seen.add(form);
    this.#longestFirst = undefined;
  }
}
