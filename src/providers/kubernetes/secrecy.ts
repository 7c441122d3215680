// A Secret's data is secret wherever it stands, also among the stored inputs of the component that deploys it.
import type { PropertyChange } from "../../model/diff.ts";
import { reveal } from "../../model/secrecy.ts";
import { isMap, secretOf, unwrapSecret, type Value, type ValueMap } from "../../model/value.ts";
import { mapValues, rewrite, someValue } from "../../model/value-walk.ts";
import { toJson } from "./json.ts";
import { textAt } from "./object.ts";
import { LAST_APPLIED } from "./resource/annotations.ts";

const SECRET_DATA = new Set(["data", "stringData"]);

/** In text, this errs on the side of hiding. */
const mentionsSecret = (value: Value): boolean => typeof value === "string" && /\bSecret(List)?\b/.test(value);

export function markSecrets(inputs: ValueMap): ValueMap {
  return mapValues(inputs, (value, name) => {
    if (name === "objs" || name === "edited") return rewrite(value, hideData);
    if (name === "patches") return rewrite(value, hidePatch);
    return name === "yaml" && someValue(value, mentionsSecret) ? secretOf(value) : value;
  });
}

export function hideData(value: Value): Value | undefined {
  const kind = isMap(value) ? unwrapSecret(value.kind) : undefined;
  if (kind === "SecretList") return secretOf(value);
  if (kind !== "Secret" || !isMap(value)) return undefined;
  return mapValues(value, (part, key) => (SECRET_DATA.has(key) ? secretOf(part) : rewrite(part, hideCopy)));
}

function hideCopy(value: Value): Value | undefined {
  const copy = isMap(value) && value[LAST_APPLIED];
  return isMap(value) && copy ? { ...value, [LAST_APPLIED]: secretOf(copy) } : undefined;
}

/** A patch may reach a Secret by its name or labels alone. */
function hidePatch(value: Value): Value | undefined {
  if (!isMap(value)) return undefined;
  const { patch = null } = value;
  const kind = textAt(value, "target.kind") ?? textAt(patch, "kind") ?? "Secret";
  const setsData = kind === "Secret" && /\b(data|stringData)\b/.test(toJson(reveal(patch)));
  return setsData ? { ...value, patch: secretOf(patch) } : value;
}

export function hideChange(change: PropertyChange): PropertyChange {
  const hide = (side: Value | undefined): Value | undefined => (side === undefined ? side : secretOf(side));
  return { ...change, before: hide(change.before), after: hide(change.after) };
}
