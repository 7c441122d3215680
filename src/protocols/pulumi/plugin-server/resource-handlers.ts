import { createHash, randomBytes } from "node:crypto";
import { diffProperties, type PropertyChange } from "../../../model/diff.ts";
import { formatPath } from "../../../model/property-path.ts";
import type { CallContext, Plan, PlanRequest, PriorState, Subject } from "../../../model/provider.ts";
import { isPartialFailure } from "../../../model/provider-error.ts";
import { parseUrn } from "../../../model/urn.ts";
import { isArchive, isAsset, type ValueMap } from "../../../model/value.ts";
import { someValue } from "../../../model/value-walk.ts";
import { decodeProperties, decodeUrn } from "../decode.ts";
import { diagnosticText } from "../diagnostic-text.ts";
import { type DiffRequest, type DiffResponse, ErrorResourceInitFailed, type PropertyDiff } from "../gen/provider.ts";
import { DETAILS } from "../plugin/failures.ts";
import { withContents } from "../plugin/stored-assets.ts";
import { type Draft, RpcCode, RpcError, serialize } from "../rpc.ts";
import { isPacked, packState, unpackState } from "./notes.ts";
import { markSecretInputs } from "./secret-inputs.ts";
import { contextOf, encode, type ProviderHandlers, type Served } from "./served.ts";

export function resourceHandlers(served: Served): ProviderHandlers {
  const { provider } = served;
  /** Only Check is given a seed, and only the calls after it can plan. */
  const seeds = new Map<string, string>();
  /** Diff is given only the hashes of assets, whose contents Check has just seen. */
  const checked = new Map<string, ValueMap>();
  /** The IDs of the resources that Diff has asked to replace, for the Create that follows. */
  const replaced = new Map<string, string>();
  const creation = (urn: string, inputs: Uint8Array | undefined): PlanRequest => ({
    ...subjectOf(urn),
    inputs: decodeProperties(inputs),
    ignoreChanges: [],
    seed: seeds.get(urn) ?? randomBytes(32).toString("hex"),
  });
  const change = (request: DiffRequest): PlanRequest & { prior: PriorState } => ({
    ...creation(request.urn, request.news),
    prior: unpackState(decodeProperties(request.olds), request.id, decodeProperties(request.oldInputs)),
    ignoreChanges: request.ignoreChanges,
  });

  return {
    async check({ urn, news, randomSeed }) {
      if (randomSeed.length > 0) seeds.set(urn, createHash("sha256").update(randomSeed).digest("hex"));
      const inputs = decodeProperties(news);
      if (someValue(inputs, (value) => isAsset(value) || isArchive(value))) checked.set(urn, inputs);
      return { inputs: encode(markSecretInputs(inputs, subjectOf(urn).type, await provider.schema())) };
    },

    async diff(request, call) {
      const proposed = change(request);
      const inputs = withContents(proposed.inputs, [checked.get(request.urn) ?? {}]);
      const plan = await provider.plan({ ...proposed, inputs }, contextOf(served, call, request));
      if (plan.action === "replace") replaced.set(request.urn, proposed.prior.id);
      return describePlan(plan, proposed.prior);
    },

    create(request, call) {
      const proposed = { ...creation(request.urn, request.properties), replacing: replaced.get(request.urn) };
      return write(served, proposed, contextOf(served, call, request));
    },

    update: (request, call) => write(served, change(request), contextOf(served, call, request)),

    async read(request, call) {
      const [subject, context] = [subjectOf(request.urn), contextOf(served, call, request)];
      const [known, inputs] = [decodeProperties(request.properties), decodeProperties(request.inputs)];
      // One call serves a refresh, an import and a `get`. Only the first has stored inputs, and only the last a query.
      const stored = isPacked(known) || Object.keys(inputs).length > 0;
      const prior = stored ? unpackState(known, request.id, inputs) : undefined;
      const purpose = Object.keys(known).length > 0 ? "read" : "adopt";
      const state = prior
        ? await provider.read({ ...subject, prior }, context)
        : await provider.import({ ...subject, id: request.id, inputs: known, purpose }, context);
      if (!state) return {};
      const properties = encode(packState({ ...state, unfinished: prior?.unfinished }));
      return { id: state.id, properties, inputs: encode(state.inputs) };
    },

    async delete(request, call) {
      const prior = unpackState(decodeProperties(request.properties), request.id, decodeProperties(request.oldInputs));
      await provider.delete({ ...subjectOf(request.urn), prior }, contextOf(served, call, request));
      return {};
    },
  };
}

function subjectOf(urn: string): Subject {
  const { type, name } = parseUrn(urn);
  return { urn: decodeUrn(urn), type, name };
}

async function write(
  { provider }: Served,
  request: PlanRequest,
  context: CallContext,
): Promise<{ id?: string; properties: Uint8Array }> {
  const { prior } = request;
  const plan = await provider.plan(request, context);
  if (context.preview) return { properties: encode(plan.action === "none" && prior ? prior.outputs : plan.outputs) };
  try {
    const state = await provider.apply(request, plan, context);
    return { id: state.id, properties: encode(packState(state)) };
  } catch (error) {
    if (!isPartialFailure(error)) throw error;
    // A half-done update keeps its old inputs, so that it is tried again.
    const inputs = prior?.inputs ?? error.state.inputs;
    const state = packState({ ...error.state, inputs, unfinished: prior ? (prior.unfinished ?? "update") : "create" });
    const reasons = error.diagnostics.map(diagnosticText);
    const detail = serialize(ErrorResourceInitFailed, { id: error.state.id, properties: encode(state), reasons });
    throw new RpcError(RpcCode.UNKNOWN, reasons.join("\n"), new Map([[DETAILS.partialFailure, detail]]));
  }
}

function describePlan(plan: Plan, prior: PriorState): Draft<DiffResponse> {
  if (plan.action === "none") return { changes: "DIFF_NONE" };
  const replaces = plan.action === "replace";
  const changes = (plan.changes ?? diffProperties(prior.inputs, plan.inputs)).filter(({ path }) => path.length > 0);
  const keysOf = (some: readonly PropertyChange[]): string[] => [...new Set(some.map(({ path }) => String(path[0])))];
  const causes = replaces ? keysOf(changes.filter((change) => change.replaces)) : [];
  return {
    changes: "DIFF_SOME",
    diffs: keysOf(changes),
    // Pulumi replaces only if `replaces` names a property.
    replaces: replaces && causes.length === 0 ? ["id"] : causes,
    deleteBeforeReplace: plan.deleteBeforeReplace,
    hasDetailedDiff: true,
    detailedDiff: new Map(
      changes.map((change) => [formatPath(change.path), { kind: kindOf(change, replaces), inputDiff: true }]),
    ),
  };
}

function kindOf(change: PropertyChange, replacing: boolean): PropertyDiff["kind"] {
  const kind = change.before === undefined ? "ADD" : change.after === undefined ? "DELETE" : "UPDATE";
  return replacing && change.replaces ? `${kind}_REPLACE` : kind;
}
