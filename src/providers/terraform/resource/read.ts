import { PlinthError } from "../../../model/diagnostic.ts";
import type { ImportRequest, PriorState, ResourceState } from "../../../model/provider.ts";
import { copySecretMarks } from "../../../model/secrecy.ts";
import { own, type Value, type ValueMap } from "../../../model/value.ts";
import { looksLegacy, type ObjectType } from "../../../protocols/terraform/type.ts";
import { same } from "../../../protocols/terraform/values/equality.ts";
import { storable, toProperties, toProperty } from "../values/properties.ts";
import { contentNotes } from "./content.ts";
import { withoutFalseDrift } from "./false-changes.ts";
import { isFile } from "./files.ts";
import { inferInputs } from "./infer-inputs.ts";
import { type ResourceExchange, readSnapshot, type Snapshot, toRecord, toSnapshot } from "./snapshot.ts";

export async function readResource(exchange: ResourceExchange, record: PriorState): Promise<ResourceState | undefined> {
  const prior = await toSnapshot(exchange, record);
  const current = await readSnapshot(exchange, prior);
  if (!current) return undefined;
  const { type } = exchange.subject;
  const state = looksLegacy(type) ? withoutFalseDrift(type, prior.state, current.state) : current.state;
  const found = toRecord(
    exchange,
    { ...current, state },
    driftedInputs(type, record.inputs, prior.state, state),
    record,
  );
  return { ...found, private: { ...found.private, ...contentNotes(exchange.subject, record, prior.state, state) } };
}

/** The inputs that would describe the object now, so that ignoring a property keeps it as it has become. */
function driftedInputs(type: ObjectType, inputs: ValueMap, before: ValueMap, after: ValueMap): ValueMap {
  const entries = Object.entries(inputs).map(([name, input]): [string, Value] => {
    const field = type.byName.get(name);
    const now = (field && own(after, field.key)) ?? null;
    if (!field || isFile(input) || same(field.type, own(before, field.key) ?? null, now)) return [name, input];
    return [name, toProperty(field, now, "inputs")];
  });
  const drifted = Object.fromEntries(entries.filter(([, value]) => value !== null));
  return entries.every(([name, value]) => value === own(inputs, name))
    ? inputs
    : storable(type, copySecretMarks(drifted, inputs));
}

/** The object with this ID, as it is now. */
export async function findObject(exchange: ResourceExchange, id: string): Promise<Snapshot | undefined> {
  const { name } = exchange.subject;
  const { objects } = exchange.check(await exchange.call("import", { type: name, id }));
  // Some providers also return related objects of other types, which are not what was asked for.
  const [found, ...others] = objects.filter((object) => object.type === name);
  if (others.length > 0) throw new PlinthError(`the ID ${JSON.stringify(id)} stands for several objects`);
  const stub = exchange.unpack(found?.state);
  return found && stub ? readSnapshot(exchange, { ...found, state: stub }) : undefined;
}

export async function importResource(
  exchange: ResourceExchange,
  request: ImportRequest,
): Promise<ResourceState | undefined> {
  const { type } = exchange.subject;
  const current = await findObject(exchange, request.id);
  if (!current) return undefined;
  const described =
    request.purpose === "adopt" ? await inferInputs(exchange, current) : toProperties(type, current.state, "inputs");
  return toRecord(exchange, current, storable(type, copySecretMarks(described, storable(type, request.inputs))));
}
