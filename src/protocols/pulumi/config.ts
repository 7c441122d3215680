import { reveal } from "../../model/secrecy.ts";
import type { Value } from "../../model/value.ts";
import { toPlainJson } from "../../model/value-json.ts";
import { containsSecret } from "../../model/value-walk.ts";

export interface EncodedConfig {
  /** In the clear. Lists and maps are JSON text. */
  readonly config: ReadonlyMap<string, string>;
  /** The keys whose values hold a secret anywhere. */
  readonly secretKeys: readonly string[];
}

/** Stack config as Pulumi's SDKs take it. */
export function encodeConfig(config: ReadonlyMap<string, Value>): EncodedConfig {
  return {
    config: new Map([...config].map(([key, value]) => [key, textOf(value)])),
    secretKeys: [...config].filter(([, value]) => containsSecret(value)).map(([key]) => key),
  };
}

/** A setting in the clear, and as JSON unless it is text. */
export function textOf(value: Value): string {
  const plain = toPlainJson(reveal(value));
  return typeof plain === "string" ? plain : JSON.stringify(plain);
}
