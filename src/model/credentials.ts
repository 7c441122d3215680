import { isList, isMap, secretOf, type Value, type ValueMap } from "./value.ts";
import { mapItems, mapValues } from "./value-walk.ts";

/** The ends of the names that providers give to credentials. Paths and IDs, such as `tokenFile` or `accessKey`, are not. */
const CREDENTIAL = /(password|passphrase|secret|token|(secret|private|api|app|client|license|secret_?access)_?key)$/i;

/**
 * What emulators and fresh installations take, and so is no secret. Secrets are searched for in IDs, outputs and messages,
 * where such a word would turn up by chance and have all of them hidden.
 */
const PLACEHOLDER =
  /^(test|testing|dummy|fake|mock|none|foo|bar|local|default|admin|root|postgres|password|secret|token)$/;

/** Marks the credentials among a provider's settings as secret, since many schemas do not. */
export function markCredentials(settings: ValueMap, placeholders: "marked" | "left" = "left"): ValueMap {
  const within = (value: Value): Value =>
    isMap(value) ? markCredentials(value, placeholders) : isList(value) ? mapItems(value, within) : value;
  const counts = (text: string): boolean => placeholders === "marked" || !PLACEHOLDER.test(text);
  return mapValues(settings, (value, name) =>
    typeof value === "string" && isCredential(name, value) && counts(value) ? secretOf(value) : within(value),
  );
}

export function isCredential(name: string, text: string): boolean {
  // Google's `credentials` is a path, or the content of a key file.
  if (/^credentials$/i.test(name)) return text.includes("{");
  // Stack config gives a switch such as `skipChildToken` as text.
  return CREDENTIAL.test(name) && !["", "true", "false"].includes(text);
}
