import { isPlinthError } from "../../../model/diagnostic.ts";
import type { ResourceState } from "../../../model/provider.ts";
import { BUILTIN_TERRAFORM } from "../../../model/terraform.ts";
import { secretOf, type ValueMap } from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";
import { toConfig } from "../values/config.ts";
import { storable, toProperties } from "../values/properties.ts";
import type { Referrer } from "./filled-in.ts";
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
export async function adopt(
  exchange: ResourceExchange,
  object: ForeignObject,
  referrers: readonly Referrer[],
): Promise<Adopted> {
  const { token, type } = exchange.subject;
  const snapshot = withLiteralTypes(exchange, await upgrade(exchange, object));
  const secrets = new Set(object.sensitive.map((key) => type.byKey.get(key)?.name));
  const mark = (properties: ValueMap): ValueMap =>
    mapValues(properties, (value, name) => (secrets.has(name) ? secretOf(value) : value));
  const inputs = storable(type, mark(await inferInputs(exchange, snapshot, referrers)));
  // A sensitive attribute may be one that the inputs leave out.
  const earlier = { id: "", inputs, outputs: mark(toProperties(type, snapshot.state)) };
  const current = await tryRead(exchange, snapshot);
  // An upgrade drops the identity, and an update fails if it ends with another identity than it started with.
  const identity = current?.identity ?? snapshot.identity;
  return {
    type: token,
    state: toRecord(exchange, { ...snapshot, identity }, inputs, earlier),
    assigned: type.fields.filter(({ readOnly }) => readOnly).map(({ name }) => name),
    found: current !== undefined,
  };
}

/** `terraform_data` takes a list that becomes a tuple for a change, and a program's data has only the types of literals. */
function withLiteralTypes({ subject: { type }, connection }: ResourceExchange, snapshot: Snapshot): Snapshot {
  if (connection.options.address !== BUILTIN_TERRAFORM) return snapshot;
  return { ...snapshot, state: toConfig(type, toProperties(type, snapshot.state), { source: "outputs" }) };
}

async function tryRead(exchange: ResourceExchange, snapshot: Snapshot): Promise<Snapshot | undefined> {
  try {
    return await readSnapshot(exchange, snapshot);
  } catch (error) {
    if (isPlinthError(error)) return undefined;
    throw error;
  }
}
