import type { Diagnostic } from "../../model/diagnostic.ts";
import type { PropertyPath } from "../../model/property-path.ts";
import { SecretTexts } from "../../model/secret-texts.ts";
import { isMap, isSecret, type Value } from "../../model/value.ts";
import { visitValue } from "../../model/value-walk.ts";

/** Keys such as `name` and `password` are also words of ordinary messages, so they are hidden only in quotes. */
const COMMON_WORD = /^[a-z]{1,8}$/i;

/** Keeps the secrets that a run has met out of free text: a provider's errors, a program's output. */
export class Redactor {
  readonly #texts = new SecretTexts();
  /** The keys of maps inside secrets. */
  readonly #keys = new Set<string>();

  /** Notes the secrets in some values, and says whether there were any. */
  learn(...values: readonly (Value | undefined)[]): boolean {
    let found = false;
    const notePart = (part: Value): void => {
      if (typeof part === "string" || typeof part === "number" || typeof part === "bigint")
        this.#texts.add(String(part));
      else if (isMap(part)) for (const key of Object.keys(part)) this.#noteKey(key);
    };
    for (const value of values) {
      visitValue(value ?? null, (part) => {
        if (!isSecret(part)) return;
        found = true;
        visitValue(part.value, notePart);
      });
    }
    return found;
  }

  text(text: string): string {
    return this.#texts.redact(text);
  }

  diagnostic(diagnostic: Diagnostic): Diagnostic {
    if (this.#texts.isEmpty) return diagnostic;
    const { message, detail, hint, path } = diagnostic;
    return {
      ...diagnostic,
      message: this.text(message),
      detail: detail && this.text(detail),
      hint: hint && this.text(hint),
      ...(path && { path: this.path(path) }),
    };
  }

  /** The first step is the name of a property, which the schema gives. */
  path(path: PropertyPath): PropertyPath {
    return path.map((step, index) => (index > 0 && typeof step === "string" ? this.text(step) : step));
  }

  #noteKey(key: string): void {
    if (this.#keys.has(key)) return;
    this.#keys.add(key);
    for (const form of COMMON_WORD.test(key) ? [`"${key}"`, `'${key}'`] : [key]) this.#texts.add(form);
  }
}
