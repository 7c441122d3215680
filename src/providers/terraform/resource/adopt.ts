import { isPlinthError } from "../../../model/diagnostic.ts";
import type { ResourceState } from "../../../model/provider.ts";
import { secretOf, type ValueMap } from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";
import { storable, toProperties } from "../values/properties.ts";
import { inferInputs } from "./infer-inputs.ts";
import { type RawSnapshot, type ResourceExchange, readSnapshot, type Snapshot, toRecord, upgrade } from "./snapshot.ts";

/** An object from one of Terraform's own state files. */
export interface ForeignObject extends RawSnapshot {
  readonly type: string;
  /** The attributes that hold a value which the configuration made sensitive. */
  readonly sensitive: readonly string[];
}

export interface Adopted {
  readonly type: string;
  readonly state: ResourceState;
  /** The outputs that only the provider sets. */
  readonly assigned: readonly string[];
  /** Whether the provider's present settings lead to the object. A state file does not hold the old ones. */
  readonly found: boolean;
}

/** The state is taken as it is in the file, drift and all: a refresh can follow. */
export async function adopt(exchange: ResourceExchange, object: ForeignObject): Promise<Adopted> {
  const { token, type } = exchange.subject;
  const snapshot = await upgrade(exchange, object);
  const secrets = new Set(object.sensitive.map((key) => type.byKey.get(key)?.name));
  const mark = (properties: ValueMap): ValueMap =>
    mapValues(properties, (value, name) => (secrets.has(name) ? secretOf(value) : value));
  const inputs = storable(type, mark(await inferInputs(exchange, snapshot)));
  // A sensitive attribute may be one that the inputs leave out.
  const earlier = { id: "", inputs, outputs: mark(toProperties(type, snapshot.state)) };
  return {
    type: token,
    state: toRecord(exchange, snapshot, inputs, earlier),
    assigned: type.fields.filter(({ readOnly }) => readOnly).map(({ name }) => name),
    found: await isThere(exchange, snapshot),
  };
}

async function isThere(exchange: ResourceExchange, snapshot: Snapshot): Promise<boolean> {
  try {
    return (await readSnapshot(exchange, snapshot)) !== undefined;
  } catch (error) {
    if (isPlinthError(error)) return false;
    throw error;
  }
}
