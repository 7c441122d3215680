import { isPlinthError, PlinthError } from "../../../model/diagnostic.ts";
import type { Plan, PlanRequest, ResourceState } from "../../../model/provider.ts";
import { copySecretMarks } from "../../../model/secrecy.ts";
import { own, type ValueMap } from "../../../model/value.ts";
import { containsUnknown, equivalent, identical } from "../../../model/value-walk.ts";
import { CAPABILITIES, NO_BYTES } from "../../../protocols/terraform/client.ts";
import { PROVIDER_FAULT } from "../../../protocols/terraform/diagnostics.ts";
import type { Diagnostics, PlanResponse } from "../../../protocols/terraform/gen/calls.ts";
import type { Field } from "../../../protocols/terraform/type.ts";
import { looksTyped } from "../../../protocols/terraform/values/compact.ts";
import { findDeparture, promisedBy } from "../../../protocols/terraform/values/consistency.ts";
import { orderSets, same } from "../../../protocols/terraform/values/equality.ts";
import {
  type AttributePath,
  attributeAt,
  fromWirePath,
  toPropertyPath,
} from "../../../protocols/terraform/values/paths.ts";
import { propose } from "../../../protocols/terraform/values/proposed.ts";
import type { Member } from "../schema/catalog.ts";
import { listChanges } from "../values/changes.ts";
import { type ConfigOptions, toConfig } from "../values/config.ts";
import { storable, withoutWriteOnly } from "../values/properties.ts";
import { markedOutputs } from "../values/secrets.ts";
import { withoutLostContent } from "./content.ts";
import { hasFormerDefaultTags, withoutFalseDrift } from "./false-changes.ts";
import { withPaths } from "./files.ts";
import { keepIgnored } from "./ignored.ts";
import { deletesFirst, withName } from "./naming.ts";
import { isWrittenBy, type ResourceExchange, readSnapshot, restate, type Snapshot, toSnapshot } from "./snapshot.ts";

/** A plan in Terraform's shape: the `memo` that `apply` gets back. */
export interface Change {
  readonly prior: Snapshot | undefined;
  readonly config: ValueMap;
  readonly planned: Snapshot;
  readonly legacy: boolean;
  /** Only those whose value changes. */
  readonly replacePaths: readonly AttributePath[];
}

/**
 * Terraform's unknown values have types, and a program's do not. A provider that finds out an object's type for itself,
 * as that of Kubernetes does for a manifest, may insist on one: then it is told of text, which nearly all outputs are.
 */
export async function planResource(exchange: ResourceExchange, request: PlanRequest): Promise<Plan> {
  try {
    return await planWith(exchange, request, "dynamic");
  } catch (error) {
    const isUntyped = ({ name, type }: Field): boolean =>
      type.kind === "dynamic" && containsUnknown(own(request.inputs, name) ?? null);
    if (!isPlinthError(error) || !exchange.subject.type.fields.some(isUntyped)) throw error;
    return planWith(exchange, request, "string");
  }
}

async function planWith(
  exchange: ResourceExchange,
  request: PlanRequest,
  unknownType: ConfigOptions["unknownType"],
): Promise<Plan> {
  const { type, bridged } = exchange.subject;
  const given = withName(exchange.subject, request);
  const config = toConfig(type, withPaths(exchange.subject, given), { bridged, unknownType });
  const inputs = storable(type, given);
  const { prior: record } = request;
  // Inputs that this provider has applied, and that change nothing, need no second validation.
  const wasValidated = record !== undefined && isWrittenBy(exchange, record) && equivalent(given, record.inputs);
  if (!wasValidated) await validate(exchange, config);

  const prior = record && withoutLostContent(exchange.subject, await priorOf(exchange, record), request);
  const wanted = prior ? keepIgnored(type, config, prior.state, request.ignoreChanges) : config;
  const change = await planChange(exchange, prior, wanted);
  const outputsOf = (state: ValueMap): ValueMap => markedOutputs(type, state, inputs, record?.outputs);
  const common = { inputs, complete: true, memo: change };
  if (!record || !prior) {
    // The legacy SDK plans null for an unset attribute, and may then return "" or 0.
    return { action: "create", outputs: outputsOf(change.planned.state), ...common, complete: !change.legacy };
  }

  const deleteBeforeReplace = deletesFirst(exchange.subject, request.inputs);
  const replaces = change.replacePaths.length > 0 || record.unfinished === "create";
  const planned = change.legacy ? withoutFalseDrift(type, prior.state, change.planned.state) : change.planned.state;
  if (!replaces && same(type, planned, prior.state)) {
    const upgraded = restate(exchange, prior, inputs, record);
    const { outputs } = upgraded ?? record;
    return { action: "none", outputs, changes: [], deleteBeforeReplace, upgraded, ...common };
  }

  if (wasValidated) await validate(exchange, config);
  const outputs = outputsOf(change.planned.state);
  const changes = listChanges({
    type,
    // What is about to become secret is not shown as it was either.
    before: copySecretMarks(markedOutputs(type, prior.state, record.inputs, record.outputs), inputs),
    after: outputs,
    inputs,
    replacePaths: change.replacePaths.map((path) => toPropertyPath(type, path)),
  });
  return { action: replaces ? "replace" : "update", outputs, changes, deleteBeforeReplace, ...common };
}

/**
 * Terraform always reads before it plans, so a provider's upgrade leaves new attributes for the read to fill in. Without
 * one they would look like changes, and could force a replacement.
 */
async function priorOf(exchange: ResourceExchange, record: ResourceState): Promise<Snapshot> {
  const stored = await toSnapshot(exchange, record);
  const isCurrent = isWrittenBy(exchange, record) && !hasFormerDefaultTags(stored.state, exchange.connection.settings);
  return isCurrent ? stored : ((await readSnapshot(exchange, stored)) ?? stored);
}

export async function validate(exchange: ResourceExchange, config: ValueMap): Promise<void> {
  const { name, type, bridged } = exchange.subject;
  // A provider recommends its write-only attributes to a client that supports them. Pulumi's SDKs mostly lack them.
  const writeOnly = !bridged || !identical(withoutWriteOnly(type, config), config);
  const request = { type: name, config: exchange.pack(config), capabilities: { ...CAPABILITIES, writeOnly } };
  const call = (): Promise<Diagnostics> => exchange.call("validate", request);
  const question = [`validate ${name} ${writeOnly}`, request.config.msgpack];
  exchange.check(await (isProvisional(exchange, config) ? exchange.connection.repeated.ask(question, call) : call()));
}

/** The answer is only shown. The update asks again, once the config is known. */
const isProvisional = ({ context }: ResourceExchange, config: ValueMap | null): boolean =>
  context.preview && containsUnknown(config);

export async function planChange(
  exchange: ResourceExchange,
  prior: Snapshot | undefined,
  config: ValueMap,
): Promise<Change> {
  const { type } = exchange.subject;
  const response = await askForPlan(exchange, prior, config);
  const state = prior ? exchange.unpackUnlessSame(response.state, prior.state) : exchange.unpack(response.state);
  if (prior && state === prior.state && response.requiresReplace.length === 0) {
    const planned = { state: prior.state, private: response.private, identity: response.identity };
    return { prior, config, planned, legacy: response.legacy, replacePaths: [] };
  }
  if (!state) throw new PlinthError("the provider planned no object", { hint: PROVIDER_FAULT });
  const departure = response.legacy ? undefined : findDeparture(type, promisedBy(type, config), state, prior?.state);
  if (departure) {
    const path = toPropertyPath(type, departure);
    throw new PlinthError("the provider planned a value other than the program's", { path, hint: PROVIDER_FAULT });
  }
  const planned = {
    state: orderSets(type, state, prior?.state ?? config),
    private: response.private,
    identity: response.identity,
  };
  const replacePaths = response.requiresReplace
    .map(fromWirePath)
    .filter((path) => prior && changesAt(exchange.subject, path, prior.state, planned.state, config));
  return { prior, config, planned, legacy: response.legacy, replacePaths };
}

/** A null config plans a delete. */
export async function askForPlan(
  exchange: ResourceExchange,
  prior: Snapshot | undefined,
  config: ValueMap | null,
): Promise<PlanResponse> {
  const { name, type } = exchange.subject;
  const [packed, packedPrior] = [exchange.pack(config), exchange.pack(prior?.state ?? null)];
  const proposed = prior && config ? propose(type, prior.state, config) : config;
  const call = (): Promise<PlanResponse> =>
    exchange.call("plan", {
      type: name,
      prior: packedPrior,
      proposed: prior && identical(proposed, prior.state) ? packedPrior : exchange.pack(proposed),
      config: packed,
      private: prior?.private ?? NO_BYTES,
      identity: prior?.identity ?? NO_BYTES,
      meta: exchange.meta,
      capabilities: CAPABILITIES,
    });
  if (prior || !isProvisional(exchange, config)) return exchange.check(await call());
  const question = [`plan ${name}`, packed.msgpack, exchange.meta?.msgpack ?? ""];
  return exchange.check(await exchange.connection.repeated.ask(question, call));
}

function changesAt(
  { type, native }: Member,
  path: AttributePath,
  prior: ValueMap,
  planned: ValueMap,
  config: ValueMap,
): boolean {
  // No state shows a write-only value, so the provider's replace path is trusted.
  const key = String(path[0]);
  if (type.byKey.get(key)?.writeOnly) return own(config, key) !== null;
  const [typeBefore, before] = attributeAt(type, prior, path);
  const [, after] = attributeAt(type, planned, path);
  // The Terraform language says what type a dynamic value has, where other programs only give data.
  const isRetyped = native && looksTyped(before) && looksTyped(after) && !identical(before.type, after.type);
  return !same(typeBefore, before, after) || (typeBefore?.kind === "dynamic" && isRetyped === true);
}
