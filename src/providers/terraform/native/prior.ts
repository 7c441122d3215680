import { PlinthError } from "../../../model/diagnostic.ts";
import type { ResourceState } from "../../../model/provider.ts";
import type { ValueMap } from "../../../model/value.ts";
import { toExactJson } from "../../../protocols/terraform/values/wire.ts";
import { type ResourceExchange, rawSnapshotOf, readSnapshot, type Snapshot, toSnapshot } from "../resource/snapshot.ts";
import { notesOf } from "./records.ts";

interface Unchanged {
  readonly subject: ResourceExchange["subject"];
  readonly notes: ResourceState["private"];
  readonly snapshot: Snapshot;
}

/** By a record's outputs. */
const readUnchanged = new WeakMap<ValueMap, Unchanged>();

/** A plan follows nearly every read, and would convert and pack the same state again. */
export function keepForPlan({ subject }: ResourceExchange, record: ResourceState, snapshot: Snapshot): void {
  readUnchanged.set(record.outputs, { subject, notes: record.private, snapshot });
}

/** The record's state in the schema of the running provider, which converts it if it is of another resource type. */
export async function priorSnapshot(exchange: ResourceExchange, record: ResourceState): Promise<Snapshot> {
  const kept = readUnchanged.get(record.outputs);
  readUnchanged.delete(record.outputs);
  if (kept?.subject === exchange.subject && kept.notes === record.private) return kept.snapshot;
  const [sourceType] = String(record.private?.writer ?? "").split("@");
  if (!sourceType || sourceType === exchange.subject.name) return toSnapshot(exchange, record);
  const moved = await move(exchange, record, sourceType);
  // A conversion may leave attributes for a read to fill in.
  return (await readSnapshot(exchange, moved)) ?? moved;
}

async function move(exchange: ResourceExchange, record: ResourceState, sourceType: string): Promise<Snapshot> {
  const { name } = exchange.subject;
  const { address } = exchange.connection.options;
  const refusal = new PlinthError(`${address} cannot move a resource of the type ${sourceType} to ${name}`, {
    hint: "Use a `removed` block with `destroy = false` and an `import` block in place of the `moved` block.",
  });
  if (!(await exchange.connection.catalog()).movesState) throw refusal;
  const raw = rawSnapshotOf(record);
  const response = await exchange.call("move", {
    sourceProvider: notesOf(record).source ?? address,
    sourceType,
    sourceVersion: raw.schemaVersion,
    sourceState: { json: Buffer.from(toExactJson(raw.state)) },
    sourcePrivate: raw.private,
    type: name,
  });
  const state = exchange.unpack(exchange.check(response).state);
  if (!state) throw refusal;
  return { state, private: response.private, identity: response.identity };
}
