import { isPlinthError } from "../../../model/diagnostic.ts";
import { isList, isMap, isUnknown, own, type Value, type ValueMap } from "../../../model/value.ts";
import { CAPABILITIES } from "../../../protocols/terraform/client.ts";
import { isError } from "../../../protocols/terraform/diagnostics.ts";
import { type Field, isCollection, shownType, type Type } from "../../../protocols/terraform/type.ts";
import { isBlank, same } from "../../../protocols/terraform/values/equality.ts";
import { fromWirePath } from "../../../protocols/terraform/values/paths.ts";
import { toConfig } from "../values/config.ts";
import { toProperty } from "../values/properties.ts";
import { planChange } from "./plan.ts";
import type { ResourceExchange, Snapshot } from "./snapshot.ts";

/** How much of an attribute is written out: `trimmed` is without the blank values inside it. */
type Extent = "trimmed" | "whole";

const DERIVED = new Set(["tags_all", "region", "etag"]);

/**
 * Inputs that describe an object, as a person would write them. A state also holds defaults, and attributes that exclude
 * each other, and its schema tells neither. So the provider is asked until it accepts them and plans no change.
 */
export async function inferInputs(exchange: ResourceExchange, snapshot: Snapshot): Promise<ValueMap> {
  const { type } = exchange.subject;
  const attribute = (field: Field): Value => own(snapshot.state, field.key) ?? null;
  const settable = type.fields.filter((field) => !field.readOnly && field.name !== "id" && attribute(field) !== null);
  const chosen = new Map<Field, Extent>();
  for (const field of settable) {
    if (field.required || !(isBlank(attribute(field)) || isNoise(exchange, field))) chosen.set(field, "trimmed");
  }
  const refused = new Set<Field>();

  for (;;) {
    const inputs = write(chosen, attribute);
    const config = toConfig(type, inputs, { source: "outputs" });
    const culprit = (await objections(exchange, config)).find((field) => chosen.has(field));
    if (culprit) {
      chosen.delete(culprit);
      refused.add(culprit);
      continue;
    }
    const planned = await tryPlan(exchange, snapshot, config);
    const lacking = settable.filter((field) => {
      if (!planned || refused.has(field) || chosen.get(field) === "whole") return false;
      return !same(field.type, attribute(field), own(planned, field.key) ?? null);
    });
    if (lacking.length === 0) return inputs;
    // What the provider computes is often unknown only because something else changes.
    const causes = lacking.filter((field) => !field.computed || !isUnknown(own(planned ?? {}, field.key)));
    for (const field of causes.length > 0 ? causes : lacking) chosen.set(field, "whole");
  }
}

/** Left out unless the plan needs it: what is deprecated, or follows from settings or other attributes. */
function isNoise({ connection }: ResourceExchange, { key, name, computed, deprecated }: Field): boolean {
  return deprecated === true || (computed === true && (DERIVED.has(key) || Object.hasOwn(connection.settings, name)));
}

function write(chosen: ReadonlyMap<Field, Extent>, attribute: (field: Field) => Value): ValueMap {
  const entries = [...chosen].map(([field, extent]): [string, Value] => {
    const value = toProperty(field, attribute(field), "inputs");
    return [field.name, extent === "whole" ? value : trim(shownType(field), value)];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== null));
}

function trim(type: Type, value: Value): Value {
  if (isCollection(type) && isList(value)) return value.map((item) => trim(type.element, item));
  if (type.kind !== "object" || !isMap(value)) return value;
  const entries = type.fields.flatMap((field): [string, Value][] => {
    const item = own(value, field.name);
    // An empty block says something by being there.
    const isKept = item !== undefined && (field.required || !isBlank(item) || shownType(field).kind === "object");
    return isKept ? [[field.name, trim(shownType(field), item)]] : [];
  });
  return Object.fromEntries(entries);
}

/** The optional attributes that the provider objects to, with the least useful first. */
async function objections(exchange: ResourceExchange, config: ValueMap): Promise<Field[]> {
  const { name, type } = exchange.subject;
  const { diagnostics } = await exchange.call("validate", {
    type: name,
    config: exchange.pack(config),
    capabilities: CAPABILITIES,
  });
  const fields = diagnostics.filter(isError).flatMap(({ path }) => type.byKey.get(String(fromWirePath(path)[0])) ?? []);
  // Of `name` and `name_prefix`, the longer says less.
  const uselessness = (field: Field): number => (field.deprecated ? 1000 : 0) + field.key.length;
  return fields.filter((field) => !field.required).sort((a, b) => uselessness(b) - uselessness(a));
}

/** A failure here shows again when the inputs are planned for real, where it can be fixed. */
async function tryPlan(exchange: ResourceExchange, prior: Snapshot, config: ValueMap): Promise<ValueMap | undefined> {
  try {
    return (await planChange(exchange, prior, config)).planned.state;
  } catch (error) {
    if (isPlinthError(error)) return undefined;
    throw error;
  }
}
