// Resources on their way to a pack, and remediated inputs on their way back.
import type { PolicyResource, PolicySubject } from "../../model/policy.ts";
import { parseUrn } from "../../model/urn.ts";
import { isList, isMap, own, type Value, type ValueMap } from "../../model/value.ts";
import { equivalent, mapValues } from "../../model/value-walk.ts";
import { decodeProperties } from "../../protocols/pulumi/decode.ts";
import { type Accepts, encodeProperties } from "../../protocols/pulumi/encode.ts";
import type { AnalyzedResource } from "../../protocols/pulumi/gen/analyzer.ts";
import type { Draft } from "../../protocols/pulumi/rpc.ts";

/** The policy SDKs fail on a reference to a resource. */
const ACCEPTS: Accepts = { secrets: true, resources: false };

function encodeSubject({ urn, type, properties }: PolicySubject): Draft<AnalyzedResource> {
  return { urn, type, name: parseUrn(urn).name, properties: encodeProperties(properties, ACCEPTS) };
}

export function encodeResource(resource: PolicyResource): Draft<AnalyzedResource> {
  const { parent, protect, ignoreChanges, deleteBeforeReplace, additionalSecretOutputs, aliases } = resource;
  const seconds = (operation: "create" | "update" | "delete"): number => (resource.timeouts?.[operation] ?? 0) / 1000;
  return {
    ...encodeSubject(resource),
    provider: resource.provider && encodeSubject(resource.provider),
    parent,
    dependencies: resource.dependencies,
    propertyDependencies: new Map([...resource.propertyDependencies].map(([name, urns]) => [name, { urns }])),
    options: {
      ...{ parent, protect, ignoreChanges, deleteBeforeReplace, additionalSecretOutputs, aliases },
      deleteBeforeReplaceDefined: deleteBeforeReplace !== undefined,
      timeouts: { create: seconds("create"), update: seconds("update"), delete: seconds("delete") },
    },
  };
}

/** The protocol loses references, large integers and assets' hashes, so what a pack left alone is taken from `inputs`. */
export function decodeRemediated(bytes: Uint8Array, inputs: ValueMap): ValueMap {
  const sent = decodeProperties(encodeProperties(inputs, ACCEPTS));
  return restore(decodeProperties(bytes), sent, inputs) as ValueMap;
}

function restore(returned: Value, sent: Value | undefined, original: Value | undefined): Value {
  if (original !== undefined && equivalent(returned, sent)) return original;
  if (isMap(returned) && isMap(sent) && isMap(original))
    return mapValues(returned, (value, key) => restore(value, own(sent, key), own(original, key)));
  if (isList(returned) && isList(sent) && isList(original))
    return returned.map((item, index) => restore(item, sent[index], original[index]));
  return returned;
}
