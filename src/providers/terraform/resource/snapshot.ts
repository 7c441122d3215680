import { PlinthError } from "../../../model/diagnostic.ts";
import type { Plan, ResourceState } from "../../../model/provider.ts";
import { reveal } from "../../../model/secrecy.ts";
import { isSecret, own, SECRET_TEXT, secretOf, type Value, type ValueMap } from "../../../model/value.ts";
import { containsSecret, containsUnknown, identical } from "../../../model/value-walk.ts";
import { NO_BYTES } from "../../../protocols/terraform/client.ts";
import { PROVIDER_FAULT } from "../../../protocols/terraform/diagnostics.ts";
import type { Field } from "../../../protocols/terraform/type.ts";
import { orderSets } from "../../../protocols/terraform/values/equality.ts";
import { conform, toExactJson } from "../../../protocols/terraform/values/wire.ts";
import type { Exchange } from "../exchange.ts";
import type { Member } from "../schema/catalog.ts";
import { type Layout, layoutOf, restore } from "../values/layout.ts";
import { markedOutputs } from "../values/secrets.ts";
import { BRIDGE_NOTES, bridgeNotes, fromBridge } from "./bridged-state.ts";

export type ResourceExchange = Exchange<Member>;

/** An object as its provider knows it. */
export interface Snapshot {
  /** In Terraform's shape. */
  readonly state: ValueMap;
  readonly private: Uint8Array;
  readonly identity: Uint8Array;
  /** It is what its record holds: nothing has upgraded or read it since. */
  readonly asStored?: true;
}

/** A state as some version of the provider wrote it. */
export interface RawSnapshot extends Omit<Snapshot, "identity" | "asStored"> {
  readonly schemaVersion: number;
}

/** A record's `private`. The state itself is in the outputs, from which `layout` and `exact` bring it back. */
type Notes = {
  readonly schemaVersion: number;
  /** The resource type and the provider's version. */
  readonly writer: string;
  /** The outputs are the state itself, under Terraform's names. */
  readonly native?: true;
  readonly layout?: Layout;
  /** The rare attributes that outputs cannot hold without loss, such as those of the dynamic type. */
  readonly exact?: ValueMap;
  /** Base64. */
  readonly bytes?: string;
  readonly identity?: string;
};

const writerOf = ({ subject, connection }: ResourceExchange): string => `${subject.name}@${connection.options.version}`;

export const isWrittenBy = (exchange: ResourceExchange, record: ResourceState): boolean =>
  record.private?.writer === writerOf(exchange);

export function toRecord(
  exchange: ResourceExchange,
  snapshot: Snapshot,
  inputs: ValueMap,
  prior?: ResourceState,
): ResourceState {
  const { type, version, bridged } = exchange.subject;
  const outputs = markedOutputs(type, snapshot.state, inputs, prior?.outputs);
  const layout = layoutOf(type, [snapshot.state]);
  const restored = restore(reveal(outputs), layout);
  const lost = Object.entries(snapshot.state).filter(
    ([key, value]) => !comesBack(type.byKey.get(key), own(restored, key), value),
  );
  return {
    id: idOf(exchange.subject, outputs),
    inputs,
    outputs: bridged && version > 0 ? { ...outputs, [BRIDGE_NOTES]: bridgeNotes(version) } : outputs,
    private: {
      ...commonNotes(exchange, snapshot, [inputs, outputs]),
      ...(layout && { layout }),
      ...(lost.length > 0 && { exact: secretOf(Object.fromEntries(lost)) }),
    },
  };
}

/** The notes of every dialect. `properties` are the record's inputs and outputs. */
export function commonNotes(exchange: ResourceExchange, snapshot: Snapshot, properties: Value): ValueMap {
  return {
    schemaVersion: exchange.subject.version,
    writer: writerOf(exchange),
    ...(snapshot.private.length > 0 && { bytes: opaque(snapshot.private, properties) }),
    ...(snapshot.identity.length > 0 && { identity: opaque(snapshot.identity, properties) }),
  };
}

/** There is no telling what a provider copies into its own bytes, so they are secret if any property is. */
export function opaque(bytes: Uint8Array, properties: Value): Value {
  const text = Buffer.from(bytes).toString("base64");
  return containsSecret(properties) ? secretOf(text) : text;
}

/** The parts of an unchanged object's record as they would be written now; `undefined` if they are so already. */
export function restate(
  exchange: ResourceExchange,
  snapshot: Snapshot,
  inputs: ValueMap,
  record: ResourceState,
): Plan["upgraded"] {
  const isMarkedAlike = (): boolean =>
    containsSecret(inputs) === containsSecret(record.inputs) &&
    identical(markedOutputs(exchange.subject.type, snapshot.state, inputs, record.outputs), record.outputs);
  if (snapshot.asStored && isMarkedAlike()) return undefined;
  const { outputs, private: notes } = toRecord(exchange, snapshot, inputs, record);
  return identical(outputs, record.outputs) && identical(notes, record.private)
    ? undefined
    : { outputs, private: notes };
}

function comesBack(field: Field | undefined, restored: Value | undefined, value: Value): boolean {
  try {
    return field !== undefined && identical(conform(field.type, restored), value);
  } catch {
    return false;
  }
}

/** An ID is stored in the clear, so one that holds a secret is left to the `id` output. Not all types have an ID. */
export function idOf({ name, type }: Pick<Member, "name" | "type">, outputs: ValueMap): string {
  const candidates = [type.byKey.get("id")?.name ?? "id", "arn", "name"].map((property) => own(outputs, property));
  const id = candidates.find(
    (value) => isSecret(value) || (value !== undefined && typeof value !== "object" && value !== ""),
  );
  if (id === undefined) return name;
  return isSecret(id) ? SECRET_TEXT : String(id);
}

/** The state in a record that a Terraform provider wrote, in whichever dialect. */
export function rawSnapshotOf(record: Pick<ResourceState, "outputs" | "private">): RawSnapshot {
  const notes = reveal(record.private ?? {}) as Notes;
  const { [BRIDGE_NOTES]: _, ...outputs } = reveal(record.outputs);
  const restored = notes.native ? outputs : restore(outputs, notes.layout);
  return {
    state: notes.exact ? { ...restored, ...notes.exact } : restored,
    private: Buffer.from(notes.bytes ?? "", "base64"),
    schemaVersion: notes.schemaVersion,
  };
}

/** The record's state in the schema of the running provider. */
export async function toSnapshot(exchange: ResourceExchange, record: ResourceState): Promise<Snapshot> {
  if (record.private?.writer === undefined) return upgrade(exchange, fromBridge(exchange.subject, record));
  const notes = reveal(record.private) as Notes;
  const raw = rawSnapshotOf(record);
  if (!isWrittenBy(exchange, record) || notes.schemaVersion !== exchange.subject.version) return upgrade(exchange, raw);
  try {
    // This very provider returned this state, so its upgrade call would have nothing to do.
    const state = conform(exchange.subject.type, raw.state) as ValueMap;
    return { state, private: raw.private, identity: Buffer.from(notes.identity ?? "", "base64"), asStored: true };
  } catch {
    // The provider was rebuilt under the same version, or the state was edited.
    return upgrade(exchange, raw);
  }
}

/** The identity is dropped, since its format may have changed too. A provider fills it in again on the next read. */
export async function upgrade(exchange: ResourceExchange, raw: RawSnapshot): Promise<Snapshot> {
  const { name, version, type } = exchange.subject;
  if (raw.schemaVersion > version) {
    const { address, version: providerVersion } = exchange.connection.options;
    throw new PlinthError(
      `its state has schema version ${raw.schemaVersion}, and ${address} ${providerVersion} knows only up to ${version}`,
      { hint: "A newer version of the provider wrote it. Use that version, or a later one." },
    );
  }
  const json = Buffer.from(toExactJson(raw.state));
  const response = exchange.check(
    await exchange.call("upgrade", { type: name, version: raw.schemaVersion, state: { json } }),
  );
  const state = exchange.unpack(response.state);
  if (!state) throw new PlinthError("the provider returned nothing when asked to upgrade the stored state");
  return { state: orderSets(type, state, raw.state), private: raw.private, identity: NO_BYTES };
}

/** `undefined` if the object is gone. */
export async function readSnapshot(exchange: ResourceExchange, prior: Snapshot): Promise<Snapshot | undefined> {
  const { name, type } = exchange.subject;
  const request = { type: name, ...prior, state: exchange.pack(prior.state), meta: exchange.meta };
  const response = exchange.check(await exchange.call("read", request));
  // Null says that it is gone. No answer at all says nothing.
  if (!response.state) throw new PlinthError("the provider returned no state", { hint: PROVIDER_FAULT });
  const state = exchange.unpackUnlessSame(response.state, prior.state);
  if (!state) return undefined;
  const isKept = (part: "private" | "identity"): boolean => Buffer.compare(prior[part], response[part]) === 0;
  if (state === prior.state && isKept("private") && isKept("identity")) return prior;
  if (containsUnknown(state)) throw new PlinthError("the provider read an unknown value", { hint: PROVIDER_FAULT });
  return { state: orderSets(type, state, prior.state), private: response.private, identity: response.identity };
}
