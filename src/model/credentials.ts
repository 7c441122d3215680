import { isList, isMap, secretOf, type Value, type ValueMap } from "./value.ts";
import { mapItems, mapValues } from "./value-walk.ts";

/** The ends of the names that providers give to credentials. Paths and IDs, such as `tokenFile` or `accessKey`, are not. */
const CREDENTIAL = /(password|passphrase|secret|token|(secret|private|api|app|client|license|secret_?access)_?key)$/i;

/** Marks the credentials among a provider's settings as secret, since many schemas do not. */
export function markCredentials(settings: ValueMap): ValueMap {
  const within = (value: Value): Value =>
    isMap(value) ? markCredentials(value) : isList(value) ? mapItems(value, within) : value;
  return mapValues(settings, (value, name) =>
    typeof value === "string" && isCredential(name, value) ? secretOf(value) : within(value),
  );
}

function isCredential(name: string, text: string): boolean {
  // Google's `credentials` is a path, or the content of a key file.
  if (/^credentials$/i.test(name)) return text.includes("{");
  // Stack config gives a switch such as `skipChildToken` as text.
  return CREDENTIAL.test(name) && !["", "true", "false"].includes(text);
}
