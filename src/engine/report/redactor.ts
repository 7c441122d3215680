import type { Diagnostic } from "../../model/diagnostic.ts";
import { isSecret, SECRET_TEXT, type Value } from "../../model/value.ts";
import { someValue } from "../../model/value-walk.ts";

/** Hiding shorter texts would garble every message, and show where they occur. */
const MIN_LENGTH = 4;

/** Keeps the secrets that a run has met out of free text: a provider's errors, a program's output. */
export class Redactor {
  readonly #seen = new Set<string>();
  /** For the first characters of secrets, their lengths, longest first. A search then costs the same however many there are. */
  readonly #lengths = new Map<string, number[]>();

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
    let [result, copied] = ["", 0];
    for (let at = 0; this.#seen.size > 0 && at < text.length; at++) {
      const length = this.#lengths
        .get(text.slice(at, at + MIN_LENGTH))
        ?.find((each) => at + each <= text.length && this.#seen.has(text.slice(at, at + each)));
      if (length === undefined) continue;
      // Secrets that overlap are hidden as one.
      if (at >= copied) result += text.slice(copied, at) + SECRET_TEXT;
      copied = Math.max(copied, at + length);
    }
    return result + text.slice(copied);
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
    for (const form of forms) {
      const start = form.slice(0, MIN_LENGTH);
      const lengths = this.#lengths.get(start) ?? [];
      if (!lengths.includes(form.length))
        this.#lengths.set(
          start,
          [...lengths, form.length].sort((a, b) => b - a),
        );
      this.#seen.add(form);
    }
  }
}
