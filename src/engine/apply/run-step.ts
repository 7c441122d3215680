import { diagnosticsOf } from "../../model/diagnostic.ts";
import type { Plan, PlanRequest, ResourceState } from "../../model/provider.ts";
import { isPartialFailure, isUncertainFailure, UncertainFailure } from "../../model/provider-error.ts";
import { copySecretMarks } from "../../model/secrecy.ts";
import { secretOf, type ValueMap } from "../../model/value.ts";
import { containsUnknown, mapValues } from "../../model/value-walk.ts";
import type { Edges, RecordKey, ResourceRecord } from "../../state/record.ts";
import type { Run } from "../operations/run.ts";
import type { ProviderInstance } from "../providers/instance.ts";
import type { StepFacts } from "../report/reporter.ts";

/** A create or an update, ready to be made. */
export interface Change {
  readonly instance: ProviderInstance;
  readonly request: PlanRequest;
  readonly plan: Plan;
  /** `record` is as planned. For an update, and where a vacant record is filled, it has the key of `prior`. */
  readonly facts: StepFacts & { readonly record: ResourceRecord };
  /** The old copy has been deleted for it, so it goes ahead even while the run is stopping. */
  readonly finishesStep?: boolean;
}

/** Makes the change and gives the new record. The intent is durable before the provider hears of it. */
export async function applyChange(run: Run, change: Change): Promise<ResourceRecord> {
  const { instance, request, plan, facts } = change;
  const { record: planned, prior, source } = facts;
  const operation = request.prior ? "update" : "create";
  const oldCopy = prior && prior.key !== planned.key ? [supersede(prior)] : [];
  const step = run.report.step(facts);
  const commit = (record: ResourceRecord): ResourceRecord => {
    run.ledger.put(record, ...oldCopy);
    step.finish(record === planned ? undefined : { ...facts, record });
    return record;
  };
  if (run.preview) return commit(planned);

  // What the state holds while the outcome is open, and afterwards if nothing happened.
  const untouched = prior?.key === planned.key ? whileChanging(prior, planned) : undefined;
  const timeoutMs = planned.timeouts?.[operation];
  return run.inSlot(async () => {
    run.ledger.put({
      ...(operation === "update" && untouched ? untouched : intentToCreate(planned, prior)),
      pending: operation,
    });
    step.start();
    try {
      await run.flush();
      const state = await instance.call({ urn: planned.urn, source, timeoutMs }, (provider, context) =>
        provider.apply(request, plan, context),
      );
      return commit(withState(run, planned, state));
    } catch (error) {
      if (isPartialFailure(error) && !containsUnknown(error.state.outputs)) {
        const halfDone = withState(run, operation === "update" && untouched ? untouched : planned, error.state);
        const errors = diagnosticsOf(error).map(({ message }) => run.redactor.text(message));
        // A half-done update keeps its old inputs, so that the next plan finds the same difference.
        const inputs = request.prior?.inputs ?? halfDone.inputs;
        const unfinished = { operation: request.prior?.unfinished ?? operation, errors } as const;
        run.ledger.put({ ...halfDone, inputs, unfinished }, ...oldCopy);
      } else if (!isUncertainFailure(error) && !isPartialFailure(error)) {
        run.ledger.apply(untouched ? { put: [untouched] } : { remove: [planned.key] });
      }
      step.fail();
      throw error;
    }
  }, change.finishesStep);
}

export function supersede(record: ResourceRecord): ResourceRecord {
  return { ...record, superseded: true, protect: undefined };
}

function intentToCreate(planned: ResourceRecord, prior: ResourceRecord | undefined): ResourceRecord {
  const vacant = prior?.key === planned.key || undefined;
  return { ...planned, id: vacant && prior?.id, outputs: {}, vacant };
}

/** Until an update has succeeded, the object may use what it used before, what it is to use, or some of each. */
function whileChanging(prior: ResourceRecord, planned: ResourceRecord): ResourceRecord {
  const { id, inputs, outputs, unfinished, vacant, replacementTrigger, created, modified } = prior;
  const edges = vacant ? {} : uniteDependencies(prior, planned);
  return {
    ...planned,
    ...edges,
    id,
    inputs,
    outputs,
    private: prior.private,
    unfinished,
    vacant,
    replacementTrigger,
    created,
    modified,
  };
}

function uniteDependencies(first: Edges, second: Edges): Edges {
  const unite = (a: readonly RecordKey[] = [], b: readonly RecordKey[] = []): RecordKey[] => [...new Set([...a, ...b])];
  const [a, b] = [first, second].map((edges) => new Map(Object.entries(edges.propertyDependencies ?? {})));
  const names = Object.keys({ ...first.propertyDependencies, ...second.propertyDependencies });
  const dependencies = unite(first.dependencies, second.dependencies);
  return {
    dependencies: dependencies.length > 0 ? dependencies : undefined,
    propertyDependencies:
      names.length > 0 ? Object.fromEntries(names.map((name) => [name, unite(a?.get(name), b?.get(name))])) : undefined,
  };
}

function withState(run: Run, base: ResourceRecord, state: ResourceState): ResourceRecord {
  if (containsUnknown(state.outputs) || containsUnknown(state.inputs)) {
    throw new UncertainFailure("the provider's answer holds unknown values, so it cannot be stored");
  }
  const now = new Date().toISOString();
  const record = { ...withValues(base, state), id: state.id, created: base.created ?? now, modified: now };
  run.redactor.learn(record.outputs, record.private);
  return record;
}

/** A record with a provider's values in it, marked secret wherever the record's own are or its options say. */
export function withValues(base: ResourceRecord, values: Omit<ResourceState, "id">): ResourceRecord {
  const named = base.additionalSecretOutputs;
  const inputs = markNamed(copySecretMarks(values.inputs, base.inputs), named);
  const outputs = markNamed(copySecretMarks(copySecretMarks(values.outputs, inputs), base.outputs), named);
  return { ...base, inputs, outputs, private: values.private };
}

export function markNamed(properties: ValueMap, names: readonly string[] | undefined): ValueMap {
  return names ? mapValues(properties, (value, key) => (names.includes(key) ? secretOf(value) : value)) : properties;
}
