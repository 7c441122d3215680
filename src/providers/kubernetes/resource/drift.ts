// The inputs that describe a live object, kept to the fields that the program set.
import { isList, isMap, own, type Value, type ValueList, type ValueMap } from "../../../model/value.ts";
import { equivalent } from "../../../model/value-walk.ts";
import { at, listAt, mapAt, without } from "../object.ts";
import { AGGREGATION_MANAGER, isAggregated } from "./aggregation.ts";
import { CLAIM_MANAGER } from "./claim.ts";
import { withStringData } from "./string-data.ts";

/**
 * `seen` is the object as it was last recorded. A field that is still as it was then keeps the program's spelling, so
 * defaults, normalized quantities and a webhook's changes are not drift.
 */
export function observedInputs(inputs: ValueMap, seen: ValueMap | undefined, live: ValueMap): ValueMap {
  const fields = listAt(live, "metadata.managedFields").map((entry) => mapAt(entry, "fieldsV1"));
  const { status, apiVersion, kind, rules } = inputs;
  const found = observeMap(inputs, seen && withStringData(seen, inputs), withStringData(live, inputs), fields);
  const filled = isAggregated(inputs) && isAggregated(live) && rules !== undefined && { rules };
  return { ...found, ...filled, ...(status && { status }), ...(apiVersion && kind && { apiVersion, kind }) };
}

/** What every manager's `fieldsV1` holds at one place. It shows how the server tells the parts there apart. */
type Fields = readonly ValueMap[];

const below = (fields: Fields, key: string): Fields => fields.map((map) => own(map, key) ?? null).filter(isMap);
const keysOf = (fields: Fields): string[] => fields.flatMap(Object.keys).filter((key) => key !== ".");

function observe(given: Value, seen: Value | undefined, live: Value | undefined, fields: Fields): Value | undefined {
  if (given === null || (seen !== undefined && equivalent(seen, live))) return given;
  if (live === undefined) return seen === undefined && isBlank(given) ? given : undefined;
  const whole = seen !== undefined && fields.length > 0 && keysOf(fields).length === 0;
  if (isMap(given) && isMap(live) && !whole) return observeMap(given, seen, live, fields);
  if (isList(given) && isList(live) && !whole) return observeList(given, isList(seen) ? seen : [], live, fields);
  return typeof given !== "object" && typeof live !== "object" && String(given) === String(live) ? given : live;
}

/** The server leaves such values out. */
function isBlank(value: Value): boolean {
  return isMap(value) ? Object.values(value).every(isBlank) : isList(value) ? value.length === 0 : !value;
}

function observeMap(given: ValueMap, seen: Value | undefined, live: ValueMap, fields: Fields): ValueMap {
  const entries = Object.entries(given).flatMap(([key, value]) => {
    const before = isMap(seen) ? (own(seen, key) ?? null) : undefined;
    const found = observe(value, before, own(live, key), below(fields, `f:${key}`));
    return found === undefined ? [] : [[key, found] as const];
  });
  return Object.fromEntries(entries);
}

function observeList(given: ValueList, seen: ValueList, live: ValueList, fields: Fields): ValueList {
  const keys = keysOf(fields);
  if (keys.some((key) => key.startsWith("v:"))) return given.filter((item) => live.some((it) => equivalent(it, item)));
  const keyed = keys.filter((key) => key.startsWith("k:")).map((key) => [key, JSON.parse(key.slice(2))] as const);
  if (keyed.length === 0) {
    if (given.length !== live.length) return live;
    return given.map((item, index) => observe(item, seen[index], live[index], []) ?? null);
  }
  // Items that others added, such as an injected sidecar, are theirs.
  const names = [...new Set(keyed.flatMap(([, identity]) => Object.keys(identity)))];
  return given.flatMap((item) => {
    const matches = (other: Value): boolean =>
      names.every((name) => at(item, name) === undefined || equivalent(at(item, name), at(other, name)));
    const current = live.find(matches);
    const key = keyed.find(([, identity]) => matches(identity))?.[0] ?? "";
    return current === undefined ? [] : [observe(item, seen.find(matches), current, below(fields, key)) ?? null];
  });
}

const CONTROLLERS = new Set([
  "kube-controller-manager",
  "kube-scheduler",
  "kubelet",
  AGGREGATION_MANAGER,
  CLAIM_MANAGER,
]);

/** For an object that no program describes yet: the fields that people and their tools have set. */
export function declaredInputs(live: ValueMap, outputs: ValueMap): ValueMap {
  const fields = listAt(live, "metadata.managedFields")
    .filter((entry) => !at(entry, "subresource") && !CONTROLLERS.has(String(at(entry, "manager"))))
    .map((entry) => mapAt(entry, "fieldsV1"));
  const set = (map: ValueMap, managed: Fields): ValueMap =>
    Object.fromEntries(
      Object.entries(map).flatMap(([key, value]) => {
        const inner = below(managed, `f:${key}`);
        if (inner.length === 0) return [];
        const part = isMap(value) && keysOf(inner).length > 0 ? set(value, inner) : value;
        return [[key, part]];
      }),
    );
  const body = without(outputs, "status", "metadata");
  const { name = null, namespace = null, labels = null } = mapAt(outputs, "metadata");
  const { apiVersion = null, kind = null } = outputs;
  if (fields.length === 0) return { ...body, metadata: { name, namespace, labels } };
  const found = set(without(outputs, "status"), fields);
  return {
    apiVersion,
    kind,
    ...found,
    metadata: { name, ...(namespace && { namespace }), ...mapAt(found, "metadata") },
  };
}
