// A plugin's calls for a custom resource: check, diff, create, update, read and delete.
import { isPlinthError, messageOf, PlinthError } from "../../model/diagnostic.ts";
import type {
  CallContext,
  ImportRequest,
  Plan,
  PlanRequest,
  PriorState,
  ResourceState,
  StateRequest,
  Subject,
} from "../../model/provider.ts";
import { PartialFailure, UncertainFailure } from "../../model/provider-error.ts";
import { copySecretMarks } from "../../model/secrecy.ts";
import { isUnknown, type ValueMap } from "../../model/value.ts";
import { containsUnknown, equivalent, rewriteMap } from "../../model/value-walk.ts";
import { decodeProperties } from "../../protocols/pulumi/decode.ts";
import { DiffResponse, ErrorResourceInitFailed } from "../../protocols/pulumi/gen/provider.ts";
import { DETAILS, problemOf, refuseFailures } from "../../protocols/pulumi/plugin/failures.ts";
import { withContents, withoutContents } from "../../protocols/pulumi/plugin/stored-assets.ts";
import { RpcError, unlessImplemented } from "../../protocols/pulumi/rpc.ts";
import { interpretDiff } from "./changes.ts";
import type { PluginConnection } from "./connection.ts";

/** What Create, Update and Read answer, whether they succeed or fail part of the way. */
interface Outcome {
  readonly id?: string;
  readonly properties?: Uint8Array;
  readonly inputs?: Uint8Array;
  readonly reasons?: readonly string[];
}

export async function plan(connection: PluginConnection, request: PlanRequest, context: CallContext): Promise<Plan> {
  const inputs = request.checked ? request.inputs : await check(connection, request, context);
  const { prior } = request;
  if (!prior) {
    return {
      action: "create",
      inputs,
      outputs: await previewOutputs(connection, request, inputs, context),
      complete: false,
    };
  }
  const reply = await diff(connection, request, prior, inputs, context);
  const { action, changes } = interpretDiff(reply, prior, inputs);
  const updates = action === "update" || (action === "none" && prior.unfinished !== undefined);
  const stable = Object.fromEntries(Object.entries(prior.outputs).filter(([key]) => reply.stables.includes(key)));
  const outputs = updates ? { ...stable, ...(await previewOutputs(connection, request, inputs, context)) } : {};
  return { action, inputs, outputs, complete: false, changes, deleteBeforeReplace: reply.deleteBeforeReplace };
}

const AUTONAMING_MODES = { propose: 0, enforce: 1, disable: 2 } as const;

export async function check(
  connection: PluginConnection,
  request: PlanRequest,
  context: CallContext,
): Promise<ValueMap> {
  // No warning for a rule of the whole stack, which also covers plugins whose objects have no names.
  if (request.autonaming?.specific && !request.prior && !connection.features.autonaming) {
    const message = `\`pulumi:autonaming\` has no effect on it, because the plugin ${connection.name} does not support that`;
    context.log({ severity: "warning", message, hint: "Use a newer version of the plugin, or set the name." });
  }
  const message = {
    ...subjectOf(request),
    olds: connection.encode(request.prior?.inputs ?? {}),
    news: connection.encode(request.inputs),
    randomSeed: Buffer.from(request.seed, "hex"),
    autonaming: request.autonaming && {
      proposedName: request.autonaming.name,
      mode: AUTONAMING_MODES[request.autonaming.mode],
    },
  };
  const reply = await connection.sendAbout(request.urn, `check a ${request.type}`, context, (rpc, signal) =>
    rpc.check(message, signal),
  );
  refuseFailures(reply.failures);
  return reply.inputs ? copySecretMarks(decodeProperties(reply.inputs), request.inputs) : request.inputs;
}

async function diff(
  connection: PluginConnection,
  request: PlanRequest,
  prior: PriorState,
  inputs: ValueMap,
  context: CallContext,
): Promise<DiffResponse> {
  // Both sides lose their contents, or an asset that has not changed would look as if it had.
  const message = changeOf(connection, request, prior, withoutContents(inputs));
  const reply = await connection.sendAbout(request.urn, `compare a ${request.type}`, context, (rpc, signal) =>
    rpc.diff(message, signal).catch(unlessImplemented),
  );
  return reply ?? DiffResponse.fromPartial({});
}

/** A plugin that does not support previews would really create or update the object, so it is not asked. */
async function previewOutputs(
  connection: PluginConnection,
  request: PlanRequest,
  inputs: ValueMap,
  context: CallContext,
): Promise<ValueMap> {
  if (!context.preview) return {};
  if (!connection.features.previews) return connection.options.legacyPreview ? inputs : {};
  const outcome = await write(connection, request, inputs, context, true);
  if (outcome.reasons) throw new PlinthError(outcome.reasons.map((reason) => problemOf(reason)));
  return restore(outcome.properties, request.prior, [inputs]);
}

export async function apply(
  connection: PluginConnection,
  request: PlanRequest,
  { inputs }: Plan,
  context: CallContext,
): Promise<ResourceState> {
  const { prior } = request;
  const outcome = await write(connection, request, inputs, context, false);
  const problems = (outcome.reasons ?? []).map((reason) => problemOf(reason));
  const id = prior?.id ?? outcome.id;
  if (!id && outcome.reasons) throw new PlinthError(problems);
  if (!id) throw new UncertainFailure(`the plugin ${connection.name} reported success, but gave the resource no ID`);

  let outputs = prior?.outputs ?? {};
  try {
    if (outcome.properties || !outcome.reasons) outputs = restore(outcome.properties, prior, [inputs]);
  } catch (error) {
    // The object exists by now, so its ID has to be kept.
    problems.push(problemOf(`the plugin ${connection.name} gave outputs that cannot be read: ${messageOf(error)}`));
  }
  if (containsUnknown(outputs)) {
    problems.push(problemOf(`the plugin ${connection.name} left an output unknown outside a preview`));
    outputs = rewriteMap(outputs, (value) => (isUnknown(value) ? null : undefined));
  }
  if (problems.length > 0) throw new PartialFailure(problems, { id, inputs, outputs });
  return { id, inputs, outputs };
}

function write(
  connection: PluginConnection,
  request: PlanRequest,
  inputs: ValueMap,
  context: CallContext,
  preview: boolean,
): Promise<Outcome> {
  const { urn, type, prior } = request;
  const how = { preview, timeout: secondsOf(context) };
  return connection.sendAbout<Outcome>(urn, `${prior ? "update" : "create"} a ${type}`, context, (rpc, signal) => {
    const reply = prior
      ? rpc.update({ ...changeOf(connection, request, prior, inputs), ...how }, signal)
      : rpc.create({ ...subjectOf(request), properties: connection.encode(inputs), ...how }, signal);
    return reply.catch(partialOutcome);
  });
}

export async function read(
  connection: PluginConnection,
  request: StateRequest,
  context: CallContext,
): Promise<ResourceState | undefined> {
  const { prior } = request;
  const known = { inputs: withoutContents(prior.inputs), outputs: withoutContents(prior.outputs) };
  const { id, inputs, properties } = await lookUp(connection, request, prior.id, known, context);
  if (!id || !properties) return undefined;
  const found = {
    id,
    inputs: inputs ? restore(inputs, prior, [prior.inputs]) : prior.inputs,
    outputs: restore(properties, prior, [prior.outputs, prior.inputs]),
  };
  if (equivalent(found.outputs, prior.outputs)) return found;
  return (await needsNoUpdate(connection, request, found, context)) ? { ...found, driftIn: "inputs" } : found;
}

/** Whether the plugin says that the last inputs still describe the object. If it cannot tell, they may not. */
async function needsNoUpdate(
  connection: PluginConnection,
  request: StateRequest,
  found: ResourceState,
  context: CallContext,
): Promise<boolean> {
  const { inputs } = request.prior;
  try {
    const reply = await diff(connection, { ...request, inputs, ignoreChanges: [], seed: "" }, found, inputs, context);
    return reply.changes === "DIFF_NONE";
  } catch (error) {
    if (isPlinthError(error)) return false;
    throw error;
  }
}

export async function importResource(
  connection: PluginConnection,
  request: ImportRequest,
  context: CallContext,
): Promise<ResourceState | undefined> {
  const adopts = request.purpose === "adopt";
  const known = adopts ? {} : { outputs: request.inputs };
  const { id, inputs, properties } = await lookUp(connection, request, request.id, known, context);
  if (!id || !properties) return undefined;
  if (adopts && !inputs) {
    throw new PlinthError(
      `the plugin ${connection.name} cannot import a ${request.type}: it does not report its inputs`,
      {
        hint: "To use the resource without managing it, give it the `id` option instead.",
      },
    );
  }
  return {
    id,
    inputs: adopts ? copySecretMarks(decodeProperties(inputs), request.inputs) : request.inputs,
    outputs: copySecretMarks(decodeProperties(properties), request.inputs),
  };
}

async function lookUp(
  connection: PluginConnection,
  subject: Subject,
  id: string,
  known: { readonly inputs?: ValueMap; readonly outputs?: ValueMap },
  context: CallContext,
): Promise<Outcome> {
  const message = {
    ...subjectOf(subject),
    id,
    inputs: known.inputs && connection.encode(known.inputs),
    properties: connection.encode(known.outputs ?? {}),
  };
  const outcome = await connection.sendAbout<Outcome>(subject.urn, `read a ${subject.type}`, context, (rpc, signal) =>
    rpc.read(message, signal).catch(partialOutcome),
  );
  if (!outcome.reasons) return outcome;
  // A failure must never pass for "gone".
  if (!outcome.id || !outcome.properties) throw new PlinthError(outcome.reasons.map((reason) => problemOf(reason)));
  context.log({ severity: "warning", message: "it exists, but is not healthy", detail: outcome.reasons.join("\n") });
  return outcome;
}

export async function deleteResource(
  connection: PluginConnection,
  request: StateRequest,
  context: CallContext,
): Promise<void> {
  const { id, inputs, outputs } = request.prior;
  const message = {
    ...subjectOf(request),
    id,
    properties: connection.encode(withoutContents(outputs)),
    oldInputs: connection.encode(withoutContents(inputs)),
    timeout: secondsOf(context),
  };
  await connection.sendAbout(request.urn, `delete a ${request.type}`, context, (rpc, signal) =>
    rpc.delete(message, signal),
  );
}

const subjectOf = ({ urn, type, name }: Subject): Subject => ({ urn, type, name });
const secondsOf = ({ timeoutMs }: CallContext): number => (timeoutMs ?? 0) / 1000;

/** The fields that Diff and Update share. */
function changeOf(connection: PluginConnection, request: PlanRequest, prior: PriorState, inputs: ValueMap): object {
  return {
    ...subjectOf(request),
    id: prior.id,
    olds: connection.encode(withoutContents(prior.outputs)),
    oldInputs: connection.encode(withoutContents(prior.inputs)),
    news: connection.encode(inputs),
    ignoreChanges: request.ignoreChanges,
  };
}

/** Gives back to a plugin's properties what it was not sent: the contents of assets, and the secret marks of `models`. */
function restore(bytes: Uint8Array | undefined, prior: PriorState | undefined, models: readonly ValueMap[]): ValueMap {
  const decoded = decodeProperties(bytes);
  return models.reduce(
    copySecretMarks,
    prior ? withContents(decoded, [prior.outputs, prior.inputs, ...models]) : decoded,
  );
}

function partialOutcome(error: unknown): Outcome {
  const detail = error instanceof RpcError ? error.details.get(DETAILS.partialFailure) : undefined;
  if (!detail) throw error;
  const outcome = ErrorResourceInitFailed.decode(detail);
  return { ...outcome, reasons: outcome.reasons.length > 0 ? outcome.reasons : [(error as RpcError).message] };
}
