import type { Plan, PlanRequest } from "../../../model/provider.ts";
import { NO_BYTES } from "../../../protocols/terraform/client.ts";
import { hasComputed, hasWriteOnly, looksLegacy } from "../../../protocols/terraform/type.ts";
import { pack } from "../../../protocols/terraform/values/wire.ts";
import { toConfig } from "../values/config.ts";
import { storable } from "../values/properties.ts";
import { markedOutputs } from "../values/secrets.ts";
import { withPaths } from "./files.ts";
import { withName } from "./naming.ts";
import type { ResourceExchange } from "./snapshot.ts";

/** The outputs that are certain to repeat an input. The legacy SDK may change any value, so it has none. */
export async function echoedInputs(
  exchange: ResourceExchange,
  request: PlanRequest,
  isLegacy: () => Promise<boolean>,
): Promise<Pick<Plan, "inputs" | "outputs">> {
  const { type, bridged } = exchange.subject;
  const given = withName(exchange.subject, request);
  const config = toConfig(type, withPaths(exchange.subject, given), { bridged });
  const inputs = storable(type, given);
  if (await isLegacy()) return { inputs, outputs: {} };
  const outputs = markedOutputs(type, config, inputs);
  const echoed = type.fields.filter(
    (field) =>
      !field.computed && !hasComputed(field.type) && !hasWriteOnly(field.type) && field.type.kind !== "dynamic",
  );
  const certain = echoed.flatMap(({ name }) =>
    Object.hasOwn(outputs, name) ? [[name, outputs[name] ?? null] as const] : [],
  );
  return { inputs, outputs: Object.fromEntries(certain) };
}

/**
 * Only the answer to a plan tells which SDK serves a type, and an unconfigured provider must not plan. So it is sent a
 * request that either SDK turns down before any of the provider's own code runs, and the refusal tells.
 */
export async function usesLegacySdk(exchange: ResourceExchange): Promise<boolean> {
  const { name, type } = exchange.subject;
  if (looksLegacy(type)) return true;
  const nothing = pack({ kind: "bool" }, false);
  const request = { type: name, prior: nothing, proposed: nothing, config: nothing, capabilities: undefined };
  return (await exchange.call("plan", { ...request, private: NO_BYTES, identity: NO_BYTES })).legacy;
}
