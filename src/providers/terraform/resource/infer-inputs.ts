import { isPlinthError } from "../../../model/diagnostic.ts";
import { isUnknown, type Value, type ValueMap } from "../../../model/value.ts";
import { CAPABILITIES } from "../../../protocols/terraform/client.ts";
import { attributePathOf, isError } from "../../../protocols/terraform/diagnostics.ts";
import { isBlank, same } from "../../../protocols/terraform/values/equality.ts";
import { toConfig } from "../values/config.ts";
import { toProperties } from "../values/properties.ts";
import { looksFilledIn, type Referrer } from "./filled-in.ts";
import { planChange } from "./plan.ts";
import { pick, placeOf, type Slot, slotsOf, valuesIn } from "./slots.ts";
import type { ResourceExchange, Snapshot } from "./snapshot.ts";

/** What is written of a slot. `later` is nothing unless the plan needs it, and `refused` is nothing for good. */
type Extent = "always" | "unlessBlank" | "later" | "refused";

/**
 * Inputs that describe an object, as a person would write them. A state also holds defaults, zero values and attributes
 * that exclude each other, and its schema tells none of them. So the provider is asked until it accepts the inputs and
 * plans no change. Each round moves a slot towards `always` and then `refused`, so the rounds come to an end.
 */
export async function inferInputs(
  exchange: ResourceExchange,
  snapshot: Snapshot,
  referrers: readonly Referrer[] = [],
): Promise<ValueMap> {
  const { type } = exchange.subject;
  const slots = slotsOf(type, snapshot.state);
  const extents = new Map([...slots].map(([place, slot]) => [place, firstExtent(exchange, slot, referrers)]));
  const keeps = (place: string, value: Value): boolean =>
    value !== null && (extents.get(place) === "always" || (extents.get(place) === "unlessBlank" && !isBlank(value)));
  const isWritten = (slot: Slot | undefined): boolean =>
    !slot || (valuesIn(slot).some((value) => keeps(slot.place, value)) && isWritten(slot.parent));
  const canBeAdded = (slot: Slot): boolean =>
    extents.get(slot.place) !== "refused" &&
    isWritten(slot.parent) &&
    valuesIn(slot).some((value) => value !== null && !keeps(slot.place, value));

  for (;;) {
    const inputs = toProperties(type, pick(type, snapshot.state, keeps), "inputs");
    const config = toConfig(type, inputs, { source: "outputs" });
    const culprit = (await objections(exchange, config, slots)).find(isWritten);
    if (culprit) {
      extents.set(culprit.place, "refused");
      continue;
    }
    const planned = await tryPlan(exchange, snapshot, config);
    if (!planned || same(type, planned, snapshot.state)) return inputs;
    const lacking = likeliestCauses([...slots.values()].filter(canBeAdded), slotsOf(type, planned));
    if (lacking.length === 0) return inputs;
    for (const { place } of lacking) extents.set(place, "always");
  }
}

function firstExtent(exchange: ResourceExchange, slot: Slot, referrers: readonly Referrer[]): Extent {
  if (slot.field.required) return "always";
  if (!slot.parent && slot.field.name === "id") return "refused";
  return looksFilledIn(exchange, slot, referrers) ? "later" : "unlessBlank";
}

/**
 * The slots that a plan changes. One real change makes a provider forget what it computes, and turn blank values into
 * null, so those count only if nothing else does.
 */
function likeliestCauses(candidates: readonly Slot[], planned: ReadonlyMap<string, Slot>): Slot[] {
  const ranked = candidates.flatMap((slot) => {
    const counterpart = planned.get(slot.place);
    if (!counterpart) return [];
    const [before, after] = [valuesIn(slot), valuesIn(counterpart)];
    if (same({ kind: "set", element: slot.field.type }, after, before)) return [];
    const isSet = (values: readonly Value[]): number => values.filter((value) => !isBlank(value)).length;
    const rank = after.some(isUnknown) ? 1 : isSet(before) + isSet(after) === 0 ? 2 : 0;
    // The members of a set share a slot, in which a value that is written may lie beside a blank one.
    return [{ slot, rank: rank === 0 && before.length > 1 && isSet(before) === isSet(after) ? 2 : rank }];
  });
  const best = Math.min(...ranked.map(({ rank }) => rank));
  return ranked.filter(({ rank }) => rank === best).map(({ slot }) => slot);
}

/** The optional slots that the provider objects to, with the least useful first. */
async function objections(
  exchange: ResourceExchange,
  config: ValueMap,
  slots: ReadonlyMap<string, Slot>,
): Promise<Slot[]> {
  const { name, type } = exchange.subject;
  const { diagnostics } = await exchange.call("validate", {
    type: name,
    config: exchange.pack(config),
    capabilities: CAPABILITIES,
  });
  const blamed = diagnostics.filter(isError).flatMap((diagnostic) => {
    const path = attributePathOf(diagnostic, type);
    const along = path.flatMap((_, index) => slots.get(placeOf(type, path.slice(0, index + 1))) ?? []);
    return along.findLast(({ field }) => !field.required) ?? [];
  });
  // Of `availability_zone` and `availability_zone_id`, the longer says less.
  const uselessness = (slot: Slot): number =>
    (valuesIn(slot).every(isBlank) ? 2000 : 0) + (slot.field.deprecated ? 1000 : 0) + slot.field.key.length;
  return blamed.sort((a, b) => uselessness(b) - uselessness(a));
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
