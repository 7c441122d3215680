import { packageOf } from "../model/urn.ts";
import { output } from "./combinators.ts";
import type { ComponentResourceOptions, CustomResourceOptions, DependsOn, ResourceOptions } from "./options.ts";
import { isOutput, isThenable, mapOutput } from "./output.ts";
import type { ProviderResource, Resource } from "./resource.ts";
import { listProviders, stateOf } from "./resource-state.ts";

/**
 * Options that say what both do, leaving both as they are. Lists are joined; other values come from `second` where it
 * has them. `provider` and `providers` are merged as one collection, by package.
 */
export function mergeOptions(first?: CustomResourceOptions, second?: CustomResourceOptions): CustomResourceOptions;
export function mergeOptions(
  first?: ComponentResourceOptions,
  second?: ComponentResourceOptions,
): ComponentResourceOptions;
export function mergeOptions(first?: ResourceOptions, second?: ResourceOptions): ResourceOptions {
  const merged = new Map<string, unknown>();
  for (const options of [first, second]) {
    for (const [key, value] of Object.entries(options ?? {})) {
      if (value === undefined || value === null || key === "provider" || key === "providers") continue;
      merged.set(key, mergeOption(key, merged.get(key), value));
    }
  }
  return { ...Object.fromEntries(merged), ...mergeProviders([first ?? {}, second ?? {}]) };
}

function mergeOption(key: string, earlier: unknown, later: unknown): unknown {
  if (key === "dependsOn") return joinDependsOn([(earlier ?? []) as DependsOn, later as DependsOn]);
  if (key === "customTimeouts") {
    const set = Object.entries(later as object).filter(([, duration]) => duration !== undefined);
    return { ...(earlier as object | undefined), ...Object.fromEntries(set) };
  }
  if (key === "hooks") {
    const [before, added] = [earlier ?? {}, later] as Record<string, unknown[] | undefined>[];
    const points = Object.keys({ ...before, ...added });
    return Object.fromEntries(points.map((point) => [point, [...(before?.[point] ?? []), ...(added?.[point] ?? [])]]));
  }
  if (key === "replacementTrigger" || !Array.isArray(later)) return later;
  return [earlier ?? [], later].flat();
}

function joinDependsOn(parts: readonly DependsOn[]): DependsOn {
  if (!parts.some((part) => isOutput(part) || isThenable(part))) return parts.flat() as Resource[];
  return mapOutput(output<unknown>(parts), (awaited) => (awaited as Resource[][]).flat());
}

function mergeProviders(both: readonly ResourceOptions[]): Pick<ResourceOptions, "provider" | "providers"> {
  const byPackage = new Map<string, ProviderResource>();
  for (const { provider, providers } of both) {
    for (const each of [...listProviders(providers), ...(provider ? [provider] : [])]) {
      byPackage.set(packageOf(stateOf(each).type), each);
    }
  }
  const [only] = byPackage.values();
  if (!only) return {};
  // `provider` also claims to serve the resource itself, so an entry of `providers` must not turn into one.
  if (byPackage.size === 1 && both.some(({ provider }) => provider)) return { provider: only };
  return { providers: Object.fromEntries(byPackage) };
}
