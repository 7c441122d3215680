import { type PathPattern, parsePathPattern, WILDCARD } from "../../../model/property-path.ts";
import { isList, isMap, own, type Value, type ValueList, type ValueMap } from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { addressOf, textAt } from "../object.ts";
import { foldStringData } from "./string-data.ts";

/** Ignored fields are applied with the values that they have now, so that an autoscaler's choice is not undone. */
export async function keepingIgnored(
  cluster: Cluster,
  object: ValueMap,
  ignored: readonly string[],
): Promise<ValueMap> {
  const live = ignored.length > 0 ? await cluster.get(addressOf(object)) : undefined;
  if (!live) return object;
  const folded = foldStringData(object);
  const paths = folded === object ? ignored : ignored.map((path) => path.replace(/^stringData\b/, "data"));
  return paths.reduce((kept, path) => overlay(kept, live, parsePathPattern(path)) as ValueMap, folded);
}

function overlay(given: Value, live: Value | undefined, pattern: PathPattern): Value {
  const [step, ...rest] = pattern;
  const chosen = (key: string | number): boolean => step === undefined || step === WILDCARD || step === key;
  // Inside an ignored map, only the keys that the program sets are taken, so that it claims no others.
  if (isMap(given) && isMap(live))
    return mapValues(given, (value, key) => (chosen(key) ? overlay(value, own(live, key), rest) : value));
  if (step === undefined) return live ?? given;
  if (!isList(given) || !isList(live)) return given;
  return given.map((item, index) => (chosen(index) ? overlay(item, liveItem(item, index, live), rest) : item));
}

/** The server merges lists of named items by name, and a webhook may have put one of its own ahead of the program's. */
function liveItem(item: Value, index: number, live: ValueList): Value | undefined {
  const name = textAt(item, "name");
  return name === undefined ? live[index] : live.find((other) => textAt(other, "name") === name);
}
