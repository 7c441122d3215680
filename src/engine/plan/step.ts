// A step is a value. Planners make steps and write nothing; `apply/run-step.ts` runs them.

import type { StepOp } from "../../model/events.ts";
import type { Plan, PlanRequest } from "../../model/provider.ts";
import type { StepHook } from "../../model/step-hook.ts";
import type { Urn } from "../../model/urn.ts";
import type { ValueMap } from "../../model/value.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import type { ProviderInstance } from "../providers/instance.ts";
import type { StepDescription } from "../report/reporter.ts";

export type PlannedStep = ResourceStep | DeleteStep | RefreshStep | KeepStep;

/** The step of a resource that the program declares. */
export type ResourceStep = ApplyStep | RecordStep;

interface DeclaredStep extends StepDescription {
  /** As planned. If `prior` has another key and holds an object, that becomes the deposed copy. */
  readonly record: ResourceRecord;
  readonly prior: ResourceRecord | undefined;
  readonly declared: DeclaredAs;
  /** Whether an output that is missing from `record` will be unset. If not, it is unknown. */
  readonly complete: boolean;
  /** The resource gets a new object, or may. */
  readonly made?: "created" | "replaced";
}

/** Has a provider create or update an object. */
export interface ApplyStep extends DeclaredStep {
  readonly action: "apply";
  readonly instance: ProviderInstance;
  readonly request: PlanRequest;
  readonly plan: Plan;
  /** For a delete-before-replace: the old object, and the dependents that go with it. */
  readonly deleteFirst?: DeletePlan;
  /** Adopts the object that this step then changes. */
  readonly importFirst?: RecordStep;
  readonly hooks?: readonly StepHook[];
}

/** Changes the state and no object: a component, a provider, an import, a read, or a resource that stays the same. */
export interface RecordStep extends DeclaredStep {
  readonly action: "record";
  /** For a provider: the instance that serves the record from now on. */
  readonly serves?: ProviderInstance;
  /** For an import: the record of the interrupted create that made the object. */
  readonly resolves?: RecordKey;
}

/** Removes a record, and has its provider delete its object unless there is none or it is `retained`. */
export interface DeleteStep extends StepDescription {
  readonly action: "delete";
  readonly prior: ResourceRecord;
  readonly record?: undefined;
  /** The record stays, pending its replacement. */
  readonly beforeReplace: boolean;
  /** Another step `takes` this one, so its own provider is not called. */
  readonly goesWithTarget: boolean;
  /** The steps of the resources that are `deletedWith` this one, directly or not. They end when this one does. */
  readonly takes: readonly DeleteStep[];
}

/** Reads an object and brings its record in line. If it is gone, the caller removes the record. */
export interface RefreshStep extends StepDescription {
  readonly action: "refresh";
  readonly prior: ResourceRecord;
  readonly record?: undefined;
  /** It runs ahead of another operation, so it is shown only if it finds drift. */
  readonly quiet: boolean;
}

/** Leaves a record as it is, because the resource is not targeted or is undecided. */
export interface KeepStep extends StepDescription {
  readonly action: "keep";
  readonly prior: ResourceRecord;
  readonly record?: ResourceRecord;
}

/** Deletes that are approved together, and that run in the reverse order of their dependencies. */
export interface DeletePlan {
  /** Each after those whose records it needs. It includes the steps that others take with them. */
  readonly steps: readonly DeleteStep[];
  /** The steps' records, and those that stay but through which one of them may depend on another. */
  readonly records: readonly ResourceRecord[];
}

/** What the program said about a resource, as far as a saved plan holds an update to it. */
export interface DeclaredAs {
  readonly op: StepOp;
  readonly provider?: Urn;
  /** The object that it imports or reads. */
  readonly id?: string;
  /** May be partly unknown. */
  readonly inputs: ValueMap;
  /** The inputs that a policy pack has changed. */
  readonly remediated?: readonly string[];
  /** A remediation could not run in the preview, because it reads an unknown value. */
  readonly awaitsRemediation?: true;
}

/** The record that a step turns into a deposed copy. */
export function deposedBy({ record, prior }: ResourceStep): ResourceRecord | undefined {
  return prior && prior.key !== record.key ? prior : undefined;
}
