// How a resource is stored under Terraform's own names: its outputs are its state, attribute for attribute.
import type { ResourceState } from "../../../model/provider.ts";
import { reveal } from "../../../model/secrecy.ts";
import { LIFECYCLE_INPUT } from "../../../model/terraform.ts";
import { isMap, type Value, type ValueMap } from "../../../model/value.ts";
import type { StateInstance } from "../../../protocols/terraform/state-file.ts";
import { type ObjectType, objectOf, type Type } from "../../../protocols/terraform/type.ts";
import {
  markPaths,
  type SensitivePath,
  schemaPaths,
  secretPaths,
  sortPaths,
} from "../../../protocols/terraform/values/sensitive.ts";
import { commonNotes, idOf, opaque, type ResourceExchange, type Snapshot } from "../resource/snapshot.ts";
import { withDerivedSecrets } from "../values/secrets.ts";

/** What this dialect adds to a record's `private`. */
export type NativeNotes = {
  readonly native: true;
  /** The provider's source address, which the target of a move is told. */
  readonly source: string;
  /** What Terraform calls sensitive. The outputs may keep more than that secret. */
  readonly sensitive?: readonly SensitivePath[];
  /** The `provider_meta` of its module, which reads and deletes need too. */
  readonly meta?: ValueMap;
};

/** What the configuration says about an object, apart from its state. */
export interface Declared {
  readonly inputs: ValueMap;
  readonly sensitive: readonly SensitivePath[];
  readonly meta: ValueMap | undefined;
}

export const notesOf = (record: Pick<ResourceState, "private"> | undefined): Partial<NativeNotes> =>
  record?.private ?? {};

export function declaredIn(record: ResourceState): Declared {
  const { sensitive = [], meta } = notesOf(record);
  return { inputs: record.inputs, sensitive, meta };
}

/** Splits inputs into the block's arguments and its `lifecycle`. */
export function splitInputs({ [LIFECYCLE_INPUT]: lifecycle, ...args }: ValueMap): [ValueMap, ValueMap] {
  return [args, isMap(lifecycle) ? lifecycle : {}];
}

/** The paths that the configuration marks, and those that the schema does. */
export function sensitiveIn(type: Type, state: ValueMap, marked: readonly SensitivePath[]): SensitivePath[] {
  const paths = [...marked, ...schemaPaths(type, state)];
  return paths.length > 1 ? sortPaths(paths) : paths;
}

/** What is sensitive, and the other secrets among the inputs. */
export const secretIn = (type: Type, { sensitive, inputs }: Declared): SensitivePath[] => [
  ...sensitive,
  ...secretPaths(type, inputs),
];

export function markedState(type: Type, state: ValueMap, declared: Declared, earlier?: ValueMap): ValueMap {
  const marked = markPaths(type, state, sensitiveIn(type, state, secretIn(type, declared)));
  return withDerivedSecrets(marked, declared.inputs, earlier);
}

/** A managed resource's state as outputs, in which the copies of its provider's secret settings are marked too. */
export function outputsOf(
  { subject, connection }: ResourceExchange,
  state: ValueMap,
  declared: Declared,
  earlier?: ValueMap,
): ValueMap {
  const outputs = markedState(subject.type, state, declared, earlier);
  return connection.copiedSettings ? withDerivedSecrets(outputs, connection.copiedSettings) : outputs;
}

export function toNativeRecord(
  exchange: ResourceExchange,
  snapshot: Snapshot,
  declared: Declared,
  prior?: ResourceState,
): ResourceState {
  const { type } = exchange.subject;
  const { inputs, meta } = declared;
  const outputs = outputsOf(exchange, snapshot.state, declared, prior?.outputs);
  const sensitive = sensitiveIn(type, snapshot.state, declared.sensitive);
  const notes: NativeNotes = {
    native: true,
    source: exchange.connection.options.address,
    ...(sensitive.length > 0 && { sensitive }),
    ...(meta && { meta }),
  };
  const common = commonNotes(exchange, snapshot, [inputs, outputs]);
  return { id: idOf(exchange.subject, outputs), inputs, outputs, private: { ...common, ...notes } };
}

export const metaIn = (value: Value | undefined): ValueMap | undefined => (isMap(value) ? reveal(value) : undefined);

/**
 * The record of an object from Terraform's own state, as it stands there. No version of the provider has written it, so
 * the first call upgrades it. `type` is its schema today, which may be newer.
 */
export function adoptedRecord(instance: StateInstance, type: ObjectType = objectOf([])): ResourceState {
  const { address, attributes, schemaVersion, provider } = instance;
  const sensitive = sensitiveIn(type, attributes, instance.sensitive);
  const marked = markPaths(type, attributes, sensitive);
  const given = markPaths(type, pickGiven(type, attributes), sensitive);
  const outputs = withDerivedSecrets(marked, given);
  const notes: NativeNotes = { native: true, source: provider.source, ...(sensitive.length > 0 && { sensitive }) };
  const bytes = instance.private.length > 0 && { bytes: opaque(instance.private, outputs) };
  return {
    id: idOf({ name: address.type, type }, outputs),
    inputs: {},
    outputs,
    private: { schemaVersion, writer: `${address.type}@`, ...notes, ...bytes },
  };
}

/** The attributes that only a configuration can have set. */
const pickGiven = (type: ObjectType, attributes: ValueMap): ValueMap =>
  Object.fromEntries(Object.entries(attributes).filter(([key]) => !type.byKey.get(key)?.computed));
