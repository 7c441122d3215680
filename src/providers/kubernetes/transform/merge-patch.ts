// Merges as `kubectl patch` does for built-in kinds: maps by key, the well-known lists by their items' identity.
import { PlinthError } from "../../../model/diagnostic.ts";
import { isList, isMap, isUnknown, own, type Value, type ValueList } from "../../../model/value.ts";
import { at, copyOf, without } from "../object.ts";

const BY_NAME = [
  "containers",
  "initContainers",
  "ephemeralContainers",
  "env",
  "volumes",
  "imagePullSecrets",
  "webhooks",
  "secrets",
];

/** The fields that identify an item of each list. Any other list is replaced whole. */
const ITEM_KEYS = new Map<string, readonly string[]>([
  ...BY_NAME.map((list) => [list, ["name"]] as const),
  ["ports", ["containerPort", "port"]],
  ["volumeMounts", ["mountPath"]],
  ["volumeDevices", ["devicePath"]],
  ["hostAliases", ["ip"]],
  ["topologySpreadConstraints", ["topologyKey"]],
]);

/** A null removes a key. `$patch: delete` removes a list's item, and `$patch: replace` puts a map in place unmerged. */
export function mergePatch(original: Value | undefined, patch: Value, key = ""): Value {
  if (isList(patch)) return mergeList(original, patch, key);
  if (!isMap(patch)) return patch;
  const directive = Object.keys(patch).find((name) => /^\$(patch|retainKeys|setElementOrder|deleteFrom)/.test(name));
  if (directive === "$patch" && patch.$patch === "replace") return copyOf(without(patch, "$patch"));
  if (directive) throw new PlinthError(`\`${directive}\` is not supported here`);
  if (isUnknown(original)) return original;
  const merged = new Map(isMap(original) ? Object.entries(original) : []);
  for (const [name, value] of Object.entries(patch)) {
    if (value === null || at(value, "$patch") === "delete") merged.delete(name);
    else merged.set(name, mergePatch(merged.get(name), value, name));
  }
  return Object.fromEntries(merged);
}

function mergeList(original: Value | undefined, patch: ValueList, key: string): Value {
  const identity = ITEM_KEYS.get(key)?.find((name) =>
    patch.every((item) => isMap(item) && own(item, name) !== undefined),
  );
  if (!identity) return copyOf(patch);
  if (isUnknown(original)) return original;
  const items = isList(original) ? [...original] : [];
  for (const item of patch) {
    const protocol = (port: Value): Value => at(port, "protocol") ?? "TCP";
    const same = (other: Value): boolean =>
      at(other, identity) === at(item, identity) && protocol(other) === protocol(item);
    const index = items.findIndex(same);
    if (at(item, "$patch") === "delete") items.splice(index, index < 0 ? 0 : 1);
    else items[index < 0 ? items.length : index] = mergePatch(items[index], item);
  }
  return items;
}
