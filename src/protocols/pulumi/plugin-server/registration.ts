// A goal as the requests of Pulumi's resource monitor. Its options have been through `Inheritance`.
import { formatDuration, parseDuration } from "../../../model/duration.ts";
import type { Goal, Timeouts } from "../../../model/goal.ts";
import type { Urn } from "../../../model/urn.ts";
import { isUnknown } from "../../../model/value.ts";
import { UNKNOWN_SENTINEL } from "../../../model/value-json.ts";
import { encodeDependencies } from "../dependencies.ts";
import { ACCEPTS_ALL, encodeProperties } from "../encode.ts";
import type { ReadResourceRequest, RegisterResourceRequest } from "../gen/monitor.ts";
import { encodeTransformOptions } from "../monitor/options.ts";
import type { ResourceSource } from "../monitor/provider-reference.ts";
import type { Draft } from "../rpc.ts";

export async function registerRequest(
  goal: Goal,
  resources: ResourceSource,
  expand: (dependencies: readonly Urn[]) => Urn[],
): Promise<Draft<RegisterResourceRequest>> {
  const { kind, options } = goal;
  const { dependsOn: _, providers, ...shared } = await encodeTransformOptions(resources, options);
  const byInput = new Map(Object.keys(goal.inputs).map((key) => [key, goal.inputDependencies?.get(key) ?? []]));
  // A component's own descendants are no dependency of it.
  const expanded = (urns: readonly Urn[]): Urn[] => (kind === "component" ? [...urns] : expand(urns));
  return {
    ...shared,
    type: goal.type,
    name: goal.name,
    parent: goal.parent,
    custom: kind === "custom",
    remote: kind === "remote",
    object: encodeProperties(goal.inputs, ACCEPTS_ALL, kind === "remote" ? goal.inputOutputs : undefined),
    dependencies: expanded([...new Set([options.dependsOn ?? [], ...byInput.values()].flat())]),
    propertyDependencies: encodeDependencies(new Map([...byInput].map(([key, urns]) => [key, expanded(urns)]))),
    providers: kind === "custom" ? undefined : providers,
    customTimeouts: options.customTimeouts && inGoUnits(options.customTimeouts),
    deleteBeforeReplaceDefined: options.deleteBeforeReplace !== undefined,
    acceptSecrets: true,
    acceptResources: true,
    aliasSpecs: true,
    supportsPartialValues: true,
    supportsResultReporting: true,
  };
}

export function readRequest(
  { options: { id } }: Goal,
  request: Draft<RegisterResourceRequest>,
): Draft<ReadResourceRequest> {
  return { ...request, id: isUnknown(id) ? UNKNOWN_SENTINEL : id, properties: request.object };
}

/** Go has no unit for days. */
function inGoUnits(timeouts: Timeouts<string>): Timeouts<string> {
  const entries = Object.entries(timeouts).filter(([, text]) => text);
  return Object.fromEntries(entries.map(([operation, text]) => [operation, formatDuration(parseDuration(text))]));
}
