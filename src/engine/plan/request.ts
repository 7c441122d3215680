import { PlinthError } from "../../model/diagnostic.ts";
import type { StepOp } from "../../model/events.ts";
import type { PlanRequest } from "../../model/provider.ts";
import { isMap, UNKNOWN, type Value, type ValueMap } from "../../model/value.ts";
import { identical } from "../../model/value-walk.ts";
import type { ResourceRecord } from "../../state/record.ts";
import type { Run } from "../operations/run.ts";
import type { Deployment } from "../program/deployment.ts";
import type { CallOptions } from "../providers/calls.ts";
import type { ProviderInstance } from "../providers/instance.ts";
import type { Declaration, Settlement } from "../resolve/declaration.ts";
import type { DesiredRecord, Needs } from "../resolve/needs.ts";

/** A resource whose turn has come. */
export interface Request {
  readonly deployment: Deployment;
  readonly run: Run;
  readonly declaration: Declaration;
  readonly needs: Needs;
  readonly desired: DesiredRecord;
  /** Locked, and as it is now. */
  readonly prior: ResourceRecord | undefined;
}

export function callOptions({ declaration }: Request): CallOptions {
  return { urn: declaration.urn, source: declaration.goal.source };
}

export function planRequest({ run, declaration, desired }: Request, rest: Partial<PlanRequest> = {}): PlanRequest {
  const { urn, goal } = declaration;
  return {
    urn,
    type: goal.type,
    name: goal.name,
    inputs: desired.inputs,
    ignoreChanges: [],
    seed: run.seedFor(urn),
    ...rest,
  };
}

/** The desired record in the place of the prior one, with what the program has no say in carried over. */
export function inPlaceOf(prior: ResourceRecord, desired: DesiredRecord): ResourceRecord {
  const { key, id, adopted, created, modified } = prior;
  return { ...desired, key, id, adopted, created, modified };
}

export function done(record: ResourceRecord, complete = true, made?: Settlement["made"]): Settlement {
  const id = record.kind === "component" ? undefined : (record.id ?? UNKNOWN);
  return { status: "done", key: record.key, made, result: { id, outputs: record.outputs, complete } };
}

/** Stores a record unless the ledger has it already, so that a run which changes nothing journals nothing. */
export function putIfChanged({ ledger }: Run, record: ResourceRecord): void {
  const stored = ledger.tryGet(record.key);
  if (!stored || !hasFieldsOf(stored, record) || !hasFieldsOf(record, stored)) ledger.put(record);
}

/** A record is plain data, and so each field is a value too, or unset. */
function hasFieldsOf(one: object, other: object): boolean {
  const [mine, theirs] = [one as Record<string, Value | undefined>, other as Record<string, Value | undefined>];
  for (const name in theirs) {
    const b = theirs[name];
    if (b === undefined) continue;
    const a = mine[name];
    if (a === b) continue;
    if (name === "package" && isMap(a) && isMap(b) ? !hasFieldsOf(a, b) : !identical(a, b)) return false;
  }
  return true;
}

export function instanceFor({ run, desired }: Request): Promise<ProviderInstance> {
  return run.providers.of(run.ledger.get(desired.provider).key);
}

/** The program's word counts, not the state's: people add `protect` on seeing a replacement, and take it away for one. */
export function checkReplaceable({ desired }: Request, reason: string): void {
  if (!desired.protect) return;
  throw new PlinthError(`it is protected, and would be replaced because ${reason}`, {
    hint: "It was left as it is. To allow it, remove `protect`, or set it to false where it is inherited.",
  });
}

/** Notes the step for the plan, or holds it to the plan that was approved. */
export function checkStep({ run, declaration, needs }: Request, op: StepOp, inputs: ValueMap): void {
  const { id, import: importId } = declaration.goal.options;
  run.guard.checkStep(declaration.urn, {
    op,
    inputs,
    provider: needs.provider?.urn,
    id: typeof id === "string" ? id : importId,
  });
}
