import { PlinthError } from "../../../model/diagnostic.ts";
import type { PropertyChange } from "../../../model/diff.ts";
import type { Plan, PlanRequest, ResourceState } from "../../../model/provider.ts";
import { reveal } from "../../../model/secrecy.ts";
import { LIFECYCLE_INPUT } from "../../../model/terraform.ts";
import { isList, isMap, own, secretOf, type ValueMap } from "../../../model/value.ts";
import { equivalent, identical } from "../../../model/value-walk.ts";
import { hasComputed, hasWriteOnly, type ObjectType } from "../../../protocols/terraform/type.ts";
import { expand } from "../../../protocols/terraform/values/compact.ts";
import { same } from "../../../protocols/terraform/values/equality.ts";
import { toPropertyPath } from "../../../protocols/terraform/values/paths.ts";
import {
  markPaths,
  type SensitivePath,
  schemaPaths,
  secretPaths,
} from "../../../protocols/terraform/values/sensitive.ts";
import { didYouMean } from "../../../util/suggest.ts";
import { type Change, planChange, validate } from "../resource/plan.ts";
import { isWrittenBy, type ResourceExchange, type Snapshot } from "../resource/snapshot.ts";
import { listChanges } from "../values/changes.ts";
import { storable, toProperties } from "../values/properties.ts";
import { withDerivedSecrets } from "../values/secrets.ts";
import { withIgnored } from "./ignore-changes.ts";
import { priorSnapshot } from "./prior.ts";
import {
  type Declared,
  declaredIn,
  markedState,
  metaIn,
  notesOf,
  outputsOf,
  secretIn,
  sensitiveIn,
  splitInputs,
  toNativeRecord,
} from "./records.ts";

/** The `memo` of a plan. */
export interface NativeChange extends Change {
  readonly declared: Declared;
  /** Only what counts as sensitive changes, so the provider has nothing to do. */
  readonly marksOnly?: boolean;
}

interface Wanted extends Declared {
  readonly config: ValueMap;
  readonly ignored: readonly string[];
}

function readInputs(type: ObjectType, given: ValueMap): Wanted {
  const [args, { provider_meta: meta, ignore_changes: ignored, sensitive }] = splitInputs(given);
  const kept = hasWriteOnly(type) ? storable(type, args) : args;
  const inputs = markPaths(type, kept, schemaPaths(type, kept));
  // The program lists what Terraform calls sensitive, if it has other secrets too.
  const marked = isList(sensitive) ? markPaths(type, reveal(kept), sensitive as readonly SensitivePath[]) : kept;
  return {
    config: expand(type, reveal(args)),
    inputs: ignored ? { ...inputs, [LIFECYCLE_INPUT]: { ignore_changes: ignored } } : inputs,
    sensitive: secretPaths(type, marked),
    meta: metaIn(meta),
    ignored: isList(ignored) ? ignored.map(String) : [],
  };
}

/** Inputs as they may be shown and stored. */
export const storableInputs = (type: ObjectType, inputs: ValueMap): ValueMap => readInputs(type, inputs).inputs;

export async function planNative(exchange: ResourceExchange, request: PlanRequest): Promise<Plan> {
  const { type } = exchange.subject;
  const { prior: record } = request;
  refuseUnknownArguments(exchange, request.inputs);
  const wanted = readInputs(type, request.inputs);
  const { inputs } = wanted;
  // Inputs that this provider has applied need no second validation.
  const wasValidated =
    record && isWrittenBy(exchange, record) && !hasWriteOnly(type) && equivalent(inputs, record.inputs);
  if (!wasValidated) await validate(exchange, wanted.config);

  const prior = record && (await priorSnapshot(exchange, record));
  const ignored = [...wanted.ignored, ...request.ignoreChanges];
  const config = prior ? withIgnored(type, wanted.config, prior.state, ignored) : wanted.config;
  const memo: NativeChange = { ...(await planChange(exchange, prior, config)), declared: wanted };
  const { state } = memo.planned;
  const common = { inputs, complete: true, memo };
  if (!record || !prior) return { action: "create", outputs: outputsOf(exchange, state, wanted), ...common };

  const replaces = memo.replacePaths.length > 0 || record.unfinished === "create";
  const isSame = !replaces && isSameState(type, state, prior.state);
  const markChanges = isSame ? changedMarks(type, prior.state, record, wanted) : [];
  if (isSame && markChanges.length === 0) {
    const upgraded = restate(exchange, prior, wanted, record);
    return { action: "none", outputs: (upgraded ?? record).outputs, changes: [], upgraded, ...common };
  }
  const outputs = outputsOf(exchange, state, wanted, record.outputs);
  if (isSame) return { action: "update", outputs, changes: markChanges, ...common, memo: { ...memo, marksOnly: true } };
  return { action: replaces ? "replace" : "update", outputs, changes: changesOf(type, memo, record), ...common };
}

/** The language has checked its own arguments, but a transform can add any. */
function refuseUnknownArguments({ subject: { name, type } }: ResourceExchange, inputs: ValueMap): void {
  const stray = Object.keys(inputs).find((key) => key !== LIFECYCLE_INPUT && !type.byKey.has(key));
  if (stray !== undefined)
    throw new PlinthError(`${name} has no argument "${stray}"`, { hint: didYouMean(stray, type.byKey.keys()) });
}

/** Stands in for a plan while the provider's config is unknown. Only arguments that a provider cannot alter are given. */
export function planUnconfiguredNative(type: ObjectType, request: PlanRequest): Pick<Plan, "inputs" | "outputs"> {
  const wanted = readInputs(type, request.inputs);
  const outputs = markedState(type, wanted.config, wanted);
  const certain = type.fields.filter(
    (field) =>
      !(field.computed && own(wanted.config, field.key) === null) &&
      !(field.writeOnly || hasComputed(field.type) || hasWriteOnly(field.type)) &&
      !wanted.ignored.some((path) => path === "*" || path.startsWith(field.key)),
  );
  return { inputs: wanted.inputs, outputs: Object.fromEntries(certain.map(({ key }) => [key, outputs[key] ?? null])) };
}

/** A dynamic value that changes only its type has changed. */
function isSameState(type: ObjectType, planned: ValueMap, prior: ValueMap): boolean {
  if (planned === prior) return true;
  const typeAt = (state: ValueMap, key: string): ValueMap[string] | undefined => {
    const value = own(state, key);
    return isMap(value) && value.value !== null ? value.type : undefined;
  };
  return (
    same(type, planned, prior) &&
    type.fields.every(({ key, type }) => type.kind !== "dynamic" || identical(typeAt(planned, key), typeAt(prior, key)))
  );
}

/** As in Terraform, a value that becomes sensitive, or stops being so, is an update. */
function changedMarks(type: ObjectType, state: ValueMap, record: ResourceState, wanted: Wanted): PropertyChange[] {
  const { native, sensitive = [] } = notesOf(record);
  if (!native || (sensitive.length === 0 && wanted.sensitive.length === 0)) return [];
  const [before, after] = [sensitiveIn(type, state, sensitive), sensitiveIn(type, state, wanted.sensitive)];
  const within = (paths: typeof before, key: string): typeof before => paths.filter(([first]) => first === key);
  const changed = type.fields.filter(
    ({ key, writeOnly }) => !writeOnly && !identical(within(before, key), within(after, key)),
  );
  const shown = toProperties(type, state);
  return changed.map(({ key }) => {
    const value = secretOf(own(shown, key) ?? null);
    return { path: [key], before: value, after: value };
  });
}

function changesOf(type: ObjectType, change: NativeChange, record: ResourceState): PropertyChange[] {
  const { prior, planned, declared } = change;
  const earlier = declaredIn(record);
  // What is about to become secret, or has been, is not shown on either side.
  const marked = [earlier, declared].flatMap((each) => secretIn(type, each));
  const show = (state: ValueMap, inputs: ValueMap): ValueMap => {
    const plain = markPaths(undefined, toProperties(type, state), sensitiveIn(type, state, marked));
    return withDerivedSecrets(plain, inputs);
  };
  const before = withDerivedSecrets(show(prior?.state ?? {}, earlier.inputs), declared.inputs);
  const after = show(planned.state, declared.inputs);
  const replacePaths = change.replacePaths.map((path) => toPropertyPath(type, path));
  return listChanges({ type, before, after, inputs: declared.inputs, replacePaths });
}

/** The parts of an unchanged object's record as they would be written now; `undefined` if they are so already. */
function restate(exchange: ResourceExchange, prior: Snapshot, wanted: Wanted, record: ResourceState): Plan["upgraded"] {
  const { native, meta } = notesOf(record);
  if (prior.asStored && native && identical(meta, wanted.meta) && identical(wanted.inputs, record.inputs))
    return undefined;
  const { outputs, private: notes } = toNativeRecord(exchange, prior, wanted, record);
  const isCurrent = identical(outputs, record.outputs) && identical(notes, record.private);
  return isCurrent ? undefined : { outputs, private: notes };
}
