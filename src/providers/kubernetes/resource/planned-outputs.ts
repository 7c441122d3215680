// What a preview can tell of an object's outputs.
import { isMap, UNKNOWN, type Value, type ValueMap } from "../../../model/value.ts";
import { at, kindOf, listAt, mapAt, without } from "../object.ts";
import { outputsOf } from "./record.ts";

/** Their specs get generated names and UIDs, which differ between a dry run and the real thing. */
const GENERATED_SPECS = new Set(["Job.batch", "Pod", "PersistentVolumeClaim"]);

/** The outputs of a preview: the dry run's answer, if there was one, less all that the real request decides again. */
export function plannedOutputs(desired: ValueMap, tried: ValueMap | undefined, exists: boolean): ValueMap {
  const { apiVersion = null, kind = null } = desired;
  const generated = !exists && GENERATED_SPECS.has(kindOf(desired));
  const outputs = tried && !generated ? without(outputsOf(tried, desired), "status") : { apiVersion, kind };
  const metadata = at(outputs, "metadata") ?? desired.metadata;
  if (!isMap(metadata)) return outputs;
  const fresh: ValueMap = exists && tried ? {} : { uid: UNKNOWN, creationTimestamp: UNKNOWN };
  const spec = tried &&
    kindOf(desired) === "Service" && { spec: withoutAllocations(mapAt(tried, "spec"), desired, exists) };
  return { ...outputs, ...spec, metadata: { ...metadata, ...fresh, resourceVersion: UNKNOWN, generation: UNKNOWN } };
}

function withoutAllocations(spec: ValueMap, desired: ValueMap, exists: boolean): ValueMap {
  const hide = (map: Value, given: Value | undefined, ...keys: string[]): ValueMap => ({
    ...(isMap(map) && map),
    ...Object.fromEntries(
      keys.filter((key) => at(map, key) !== undefined && !at(given, key)).map((key) => [key, UNKNOWN]),
    ),
  });
  const ports = listAt(spec, "ports").map((port, index) =>
    hide(port, listAt(desired, "spec.ports")[index], "nodePort"),
  );
  return { ...hide(spec, desired.spec, "healthCheckNodePort", ...(exists ? [] : ["clusterIP", "clusterIPs"])), ports };
}
