import type { PropertySchemas } from "../model/schema.ts";
import type { BindingOptions, Member } from "./layout.ts";

/** What the generated code does to a member's top-level properties on the provider's behalf. Empty parts are absent. */
export interface PluginDuties {
  readonly defaults?: { readonly [name: string]: string | number | boolean };
  readonly secretInputs?: readonly string[];
  readonly secretOutputs?: readonly string[];
}

export function pluginDuties({ kind, schema }: Member, { fillsInForPlugin }: BindingOptions): PluginDuties {
  if (!fillsInForPlugin) return {};
  const defaults = Object.entries(schema.inputs).flatMap(([name, { default: value }]) =>
    typeof value === "string" || typeof value === "number" || typeof value === "boolean"
      ? [[name, value] as const]
      : [],
  );
  const secretInputs = kind === "function" ? [] : secretsAmong(schema.inputs);
  const secretOutputs = kind === "custom" ? secretsAmong(schema.outputs) : [];
  return {
    ...(defaults.length > 0 && { defaults: Object.fromEntries(defaults) }),
    ...(secretInputs.length > 0 && { secretInputs }),
    ...(secretOutputs.length > 0 && { secretOutputs }),
  };
}

function secretsAmong(properties: PropertySchemas): string[] {
  return Object.entries(properties).flatMap(([name, { secret, plain }]) => (secret && !plain ? [name] : []));
}
