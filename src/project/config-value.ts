import type { YamlNode } from "../host/yaml-file.ts";
import { exactInteger, isList, isMap, isSecret, secretOf, type Value } from "../model/value.ts";

/** The ciphertext of `{ secure: CIPHERTEXT }`. */
function ciphertextOf(node: YamlNode): string | undefined {
  const secure = node.kind === "map" && node.entries.size === 1 ? node.entries.get("secure")?.value : undefined;
  // One that has lost its ciphertext is a damaged secret, not a map.
  return secure?.kind === "scalar" && typeof secure.value !== "boolean" ? secure.text : undefined;
}

/**
 * A value of a config file. A scalar is the text as typed, since only its reader knows its type. Inside maps and lists
 * YAML's types hold, unless `asText`. With `sealed`, a `secure:` entry becomes a secret that holds its ciphertext.
 */
export function configValue(node: YamlNode, how: { readonly sealed?: boolean; readonly asText?: boolean }): Value {
  const convert = (part: YamlNode): Value => {
    const ciphertext = how.sealed ? ciphertextOf(part) : undefined;
    if (ciphertext !== undefined) return secretOf(ciphertext);
    if (part.kind === "list") return part.items.map(convert);
    if (part.kind === "map") return Object.fromEntries([...part.entries].map(([k, { value }]) => [k, convert(value)]));
    // Account numbers and file modes mean nothing without their leading zeros.
    return part === node || how.asText || /^0\d+$/.test(part.text) ? part.text : part.value;
  };
  return convert(node);
}

/** The reverse, for a value whose secrets hold their ciphertext. */
export function storedValue(value: Value): Value {
  if (isSecret(value)) return { secure: value.value };
  if (isList(value)) return value.map(storedValue);
  return isMap(value) ? Object.fromEntries(Object.entries(value).map(([k, item]) => [k, storedValue(item)])) : value;
}

/** Text that is set inside a structure: `true`, `false` and whole numbers take their type, as they do in Pulumi. */
export function inferScalar(text: string): Value {
  if (text === "true" || text === "false") return text === "true";
  return /^(0|-?[1-9]\d{0,18})$/.test(text) ? exactInteger(BigInt(text)) : text;
}
