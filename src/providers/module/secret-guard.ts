import type { Diagnostic } from "../../model/diagnostic.ts";
import { holdsSecret, MIN_SECRET_LENGTH, SecretTexts } from "../../model/secret-texts.ts";
import { isList, isMap, isSecret, secretOf, type Value, type ValueMap } from "../../model/value.ts";
import { containsSecret, rewriteMap } from "../../model/value-walk.ts";

/** Knows the secrets that a handler was shown, and finds them again in what the handler gives back. */
export class SecretGuard {
  readonly #sources: readonly ValueMap[];
  readonly #earlier: readonly ValueMap[];
  readonly #name: string;
  #found: readonly string[] | undefined;
  #inText: SecretTexts | undefined;

  /** What `sources` hold in the clear is public, as is the resource's `name`. `earlier` only adds secrets. */
  constructor(sources: readonly ValueMap[], earlier: readonly ValueMap[] = [], name = "") {
    this.#sources = sources;
    this.#earlier = earlier;
    this.#name = name;
  }

  holds(text: string): boolean {
    return this.#texts().some((secret) => holdsSecret(text, secret));
  }

  /** Marks every part that holds a secret's text. */
  mark(values: ValueMap): ValueMap {
    if (this.#texts().length === 0) return values;
    return rewriteMap(values, (value) => {
      if (isSecret(value)) return value;
      const texts = isScalar(value) ? [String(value)] : isMap(value) ? Object.keys(value) : [];
      return texts.some((text) => this.holds(text)) ? secretOf(value) : undefined;
    });
  }

  redact(text: string): string {
    this.#inText ??= new SecretTexts(this.#secrets());
    return this.#inText.redact(text);
  }

  redactDiagnostic(diagnostic: Diagnostic): Diagnostic {
    const { message, detail, hint } = diagnostic;
    return {
      ...diagnostic,
      message: this.redact(message),
      detail: detail && this.redact(detail),
      hint: hint && this.redact(hint),
    };
  }

  #texts(): readonly string[] {
    this.#found ??= [...new Set([...this.#secrets()].flatMap(spellings))];
    return this.#found;
  }

  #secrets(): Set<string> {
    const secrets = new Set<string>();
    if (this.#sources.some(containsSecret) || this.#earlier.some(containsSecret)) {
      const open = new Set([this.#name]);
      for (const source of this.#sources) collect(source, open, secrets);
      for (const source of this.#earlier) collect(source, new Set(), secrets);
      // A secret object often repeats a public name, such as a namespace. Hiding that would hide every ID.
      for (const text of open) secrets.delete(text);
    }
    return secrets;
  }
}

function isScalar(value: Value): value is string | number | bigint {
  return typeof value === "string" || typeof value === "number" || typeof value === "bigint";
}

function collect(value: Value, texts: Set<string>, secrets: Set<string>): void {
  if (isSecret(value)) collect(value.value, secrets, secrets);
  else if (isScalar(value)) texts.add(String(value));
  else if (isList(value) || isMap(value)) for (const item of Object.values(value)) collect(item, texts, secrets);
}

/** The ways in which a secret commonly turns up inside other text: in a URL, in JSON, in base64, trimmed. */
function spellings(secret: string): string[] {
  if (secret.length < MIN_SECRET_LENGTH) return secret === "" ? [] : [secret];
  const bytes = Buffer.from(secret);
  const encoded = [encodeURIComponent(bytes.toString()), bytes.toString("base64").replace(/=+$/, "")];
  return [secret, secret.trim() || secret, JSON.stringify(secret).slice(1, -1), ...encoded];
}
