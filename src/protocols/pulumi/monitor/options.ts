// Resource options, in the form that transforms use. A registration holds the same ones under nearly the same names.

import type { GoalOptions, Timeouts } from "../../../model/goal.ts";
import { hookNames } from "../../../model/named-hook.ts";
import { decodeProperty, decodeUrn } from "../decode.ts";
import { ACCEPTS_ALL, encodeProperty } from "../encode.ts";
import type { CustomTimeouts } from "../gen/common.ts";
import type { TransformOptions } from "../gen/monitor.ts";
import type { Draft } from "../rpc.ts";
import { decodeAliases, encodeAliases } from "./aliases.ts";
import {
  decodeProviderReference,
  encodeProviderReference,
  encodeProviders,
  type ResourceSource,
} from "./provider-reference.ts";
import { refuseUnsupported } from "./unsupported.ts";

/** `id` and `parameterization` have no place in it. */
export async function encodeTransformOptions(
  resources: ResourceSource,
  options: GoalOptions,
): Promise<Draft<TransformOptions>> {
  const { provider, providers = [], aliases = [], pluginChecksums = {}, replacementTrigger } = options;
  return {
    dependsOn: options.dependsOn,
    provider: provider && (await encodeProviderReference(resources, provider)),
    providers: await encodeProviders(resources, providers),
    protect: options.protect,
    deleteBeforeReplace: options.deleteBeforeReplace,
    ignoreChanges: options.ignoreChanges,
    replaceOnChanges: options.replaceOnChanges,
    hooks: options.hooks,
    hideDiffs: options.hideDiffs,
    aliases: encodeAliases(aliases),
    additionalSecretOutputs: options.additionalSecretOutputs,
    customTimeouts: options.customTimeouts,
    importId: options.import,
    retainOnDelete: options.retainOnDelete,
    deletedWith: options.deletedWith,
    replaceWith: options.replaceWith,
    replacementTrigger: replacementTrigger === undefined ? undefined : encodeProperty(replacementTrigger, ACCEPTS_ALL),
    version: options.version,
    pluginDownloadUrl: options.pluginDownloadURL,
    pluginChecksums: new Map(
      Object.entries(pluginChecksums).map(([platform, hex]) => [platform, Buffer.from(hex, "hex")]),
    ),
  };
}

/** What is empty on the wire is left out. What Plinth cannot honour is refused. */
export function decodeTransformOptions(wire: TransformOptions): GoalOptions {
  refuseUnsupported(wire);
  return withoutEmpty<GoalOptions>({
    dependsOn: wire.dependsOn.map(decodeUrn),
    provider: wire.provider ? decodeProviderReference(wire.provider) : undefined,
    providers: [...wire.providers.values()].map(decodeProviderReference),
    protect: wire.protect,
    deleteBeforeReplace: wire.deleteBeforeReplace,
    ignoreChanges: wire.ignoreChanges,
    replaceOnChanges: wire.replaceOnChanges,
    hooks: hookNames((point) => wire.hooks?.[point]),
    hideDiffs: wire.hideDiffs,
    aliases: decodeAliases(wire.aliases),
    additionalSecretOutputs: wire.additionalSecretOutputs,
    customTimeouts: decodeTimeouts(wire.customTimeouts),
    import: wire.importId || undefined,
    retainOnDelete: wire.retainOnDelete,
    deletedWith: wire.deletedWith ? decodeUrn(wire.deletedWith) : undefined,
    replaceWith: wire.replaceWith.map(decodeUrn),
    replacementTrigger: (wire.replacementTrigger && decodeProperty(wire.replacementTrigger)) ?? undefined,
    version: wire.version || undefined,
    pluginDownloadURL: wire.pluginDownloadUrl || undefined,
    pluginChecksums: decodeChecksums(wire.pluginChecksums),
  });
}

function decodeTimeouts(wire: CustomTimeouts | undefined): Timeouts<string> | undefined {
  const set = (["create", "update", "delete"] as const).filter((operation) => wire?.[operation]);
  return set.length > 0 ? Object.fromEntries(set.map((operation) => [operation, wire?.[operation]])) : undefined;
}

export function decodeChecksums(wire: ReadonlyMap<string, Uint8Array>): GoalOptions["pluginChecksums"] {
  if (wire.size === 0) return undefined;
  return Object.fromEntries([...wire].map(([platform, bytes]) => [platform, Buffer.from(bytes).toString("hex")]));
}

export function withoutEmpty<T extends object>(fields: T): T {
  const isSet = (value: unknown): boolean => value !== undefined && !(Array.isArray(value) && value.length === 0);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => isSet(value))) as T;
}
