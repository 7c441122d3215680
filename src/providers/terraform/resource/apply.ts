import { type Diagnostic, diagnosticsOf, PlinthError } from "../../../model/diagnostic.ts";
import type { Plan, PlanRequest, ResourceState, StateRequest } from "../../../model/provider.ts";
import { PartialFailure, UncertainFailure } from "../../../model/provider-error.ts";
import { isUnknown, type ValueMap } from "../../../model/value.ts";
import { containsUnknown, rewriteMap } from "../../../model/value-walk.ts";
import { PROVIDER_FAULT } from "../../../protocols/terraform/diagnostics.ts";
import { findDeparture } from "../../../protocols/terraform/values/consistency.ts";
import { orderSets } from "../../../protocols/terraform/values/equality.ts";
import { toPropertyPath } from "../../../protocols/terraform/values/paths.ts";
import { LONGEST_TIMER_MS } from "../../../util/timers.ts";
import { usingFiles } from "./files.ts";
import { askForPlan, type Change } from "./plan.ts";
import { type ResourceExchange, readSnapshot, type Snapshot, toRecord, toSnapshot } from "./snapshot.ts";
import { extendPrivate, extendState } from "./timeouts.ts";

/** A provider that runs out of time says what it has made so far. That is worth a short wait. */
const TIMEOUT_GRACE_MS = 2500;

interface Outcome {
  /** Absent if the provider returned no state. */
  readonly snapshot: Snapshot | undefined;
  readonly errors: readonly Diagnostic[];
}

interface Order {
  readonly operation: "create" | "update" | "delete";
  readonly prior: ValueMap | null;
  readonly config: ValueMap | null;
  readonly planned: Omit<Snapshot, "state"> & { readonly state: ValueMap | null };
}

export async function applyResource(
  exchange: ResourceExchange,
  request: PlanRequest,
  plan: Plan,
): Promise<ResourceState> {
  const change = plan.memo as Change;
  const record = (snapshot: Snapshot): ResourceState => toRecord(exchange, snapshot, plan.inputs, request.prior);
  if (change.prior && plan.action === "none") return record(change.prior);
  const { subject, connection } = exchange;
  return usingFiles(subject, request.inputs, connection.options.directory, () => applyChange(exchange, change, record));
}

/** `record` gives what is stored for the state that the provider returns, with or without an error. */
export async function applyChange(
  exchange: ResourceExchange,
  { prior, config, planned }: Change,
  record: (snapshot: Snapshot) => ResourceState,
): Promise<ResourceState> {
  const operation = prior ? "update" : "create";
  const { snapshot, errors } = await send(exchange, { operation, prior: prior?.state ?? null, config, planned });
  if (snapshot && errors.length === 0) return record(snapshot);
  if (snapshot) throw new PartialFailure(errors, record(snapshot));
  if (errors.length > 0) throw new PlinthError(errors);
  throw new UncertainFailure(`the provider returned no object after the ${operation}`, { hint: PROVIDER_FAULT });
}

export async function deleteResource(exchange: ResourceExchange, { prior: record }: StateRequest): Promise<void> {
  const remaining = (snapshot: Snapshot): ResourceState => toRecord(exchange, snapshot, record.inputs, record);
  await deleteSnapshot(exchange, await toSnapshot(exchange, record), remaining);
}

/** `remaining` gives what is stored for an object that a failed delete has left. */
export async function deleteSnapshot(
  exchange: ResourceExchange,
  prior: Snapshot,
  remaining: (snapshot: Snapshot) => ResourceState,
): Promise<void> {
  const { plansDeletes } = await exchange.connection.catalog();
  const plan = plansDeletes ? await askForPlan(exchange, prior, null) : prior;
  const latest = (part: "private" | "identity"): Uint8Array => (plan[part].length > 0 ? plan[part] : prior[part]);
  const planned = { state: null, private: latest("private"), identity: latest("identity") };
  const { snapshot, errors } = await send(exchange, { operation: "delete", prior: prior.state, config: null, planned });
  if (errors.length === 0) {
    if (!snapshot) return;
    throw new PlinthError("the provider still returned the object after the delete", { hint: PROVIDER_FAULT });
  }
  // Terraform reads an object before it deletes it, so providers need not expect one that is gone.
  if (await isGone(exchange, prior)) return;
  throw snapshot ? new PartialFailure(errors, remaining(snapshot)) : new PlinthError(errors);
}

const isGone = (exchange: ResourceExchange, prior: Snapshot): Promise<boolean> =>
  readSnapshot(exchange, prior).then(
    (current) => current === undefined,
    () => false,
  );

async function send(exchange: ResourceExchange, { operation, prior, config, planned }: Order): Promise<Outcome> {
  const { name, type } = exchange.subject;
  const { timeoutMs, signal } = exchange.context;
  signal.throwIfAborted();
  const extend = (state: ValueMap | null): ValueMap | null => extendState(type, state, operation, timeoutMs);
  const request = {
    type: name,
    prior: exchange.pack(operation === "delete" ? extend(prior) : prior),
    planned: exchange.pack(extend(planned.state)),
    config: exchange.pack(extend(config)),
    private: extendPrivate(planned.private, operation, timeoutMs),
    identity: planned.identity,
    meta: exchange.meta,
  };
  // Breaking off the call would lose the provider's answer, so only a provider that overruns its time is cut short.
  const deadline = timeoutMs
    ? AbortSignal.timeout(Math.min(Math.ceil(timeoutMs) + TIMEOUT_GRACE_MS, LONGEST_TIMER_MS))
    : null;
  const response = await exchange.call("apply", request, deadline);

  let returned: ValueMap | null;
  try {
    returned = exchange.unpack(response.state);
  } catch (error) {
    throw new UncertainFailure([...exchange.errorsIn(response.diagnostics), ...diagnosticsOf(error)]);
  }
  const errors = exchange.errorsIn(response.diagnostics);
  if (!returned) return { snapshot: undefined, errors };

  const expected = planned.state ?? prior;
  // The time limit belonged to this one call.
  if (extend(expected) !== expected) returned = { ...returned, timeouts: expected?.timeouts ?? null };
  if (errors.length === 0 && planned.state)
    errors.push(...faultsIn(exchange, planned.state, returned, response.legacy));
  const known = rewriteMap(returned, (part) => (isUnknown(part) ? null : undefined));
  const state = orderSets(type, known, expected);
  return { snapshot: { state, private: response.private, identity: response.identity }, errors };
}

function faultsIn({ subject }: ResourceExchange, planned: ValueMap, state: ValueMap, legacy: boolean): Diagnostic[] {
  const fault = (message: string, path: readonly (string | number)[]): Diagnostic[] => [
    { severity: "error", message, path: toPropertyPath(subject.type, path), hint: PROVIDER_FAULT },
  ];
  const unknown = Object.entries(state).find(([, value]) => containsUnknown(value));
  if (unknown) return fault("the provider left a value unknown", [unknown[0]]);
  const departure = legacy ? undefined : findDeparture(subject.type, planned, state);
  return departure ? fault("the provider made something other than it planned", departure) : [];
}
