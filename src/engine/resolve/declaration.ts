import type { AppliedTransform } from "../../model/explanation.ts";
import type { Goal } from "../../model/goal.ts";
import type { Registration } from "../../model/monitor.ts";
import { isProviderType, type Urn } from "../../model/urn.ts";
import { UNKNOWN } from "../../model/value.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import type { ResolvedAlias } from "./aliases.ts";
import type { Inherited } from "./inheritance.ts";

/** How a resource's step ended. */
export interface StepResult extends Pick<Registration, "id" | "outputs" | "complete" | "change"> {
  /**
   * `done`: it is as the program wants. `left`: outside the selection, and as it was. `absent`: outside the selection,
   * and not made. `skipped`: the run is stopping, or something that it needs went wrong. `blocked`: an interrupted
   * operation on it has to be resolved first.
   */
  readonly status: "done" | "left" | "absent" | "skipped" | "blocked" | "failed";
  /** Its record, if the status is `done` or `left`. */
  readonly key?: RecordKey;
  /** This run makes a new object for it. */
  readonly made?: "created" | "replaced";
  /** Its record keeps edges from an earlier run, or needs one that does. */
  readonly anchored?: boolean;
  /** For a component with hooks: runs those that wait for its outputs to be stored. */
  readonly afterOutputs?: () => Promise<void>;
}

export interface DeclarationFacts {
  readonly urn: Urn;
  /** After transforms. */
  readonly goal: Goal;
  /** Absent for the stack and for default providers. */
  readonly parent: Declaration | undefined;
  readonly inherited: Inherited;
  readonly transforms: readonly AppliedTransform[];
  readonly aliases: readonly ResolvedAlias[];
  /** The record that it takes over, as it was when the program started. */
  readonly prior: ResourceRecord | undefined;
}

/** A resource that the program has declared in this run. */
export interface Declaration extends DeclarationFacts {
  readonly children: Declaration[];
  readonly finished: Promise<StepResult>;
  /** Set once `finished` has resolved. */
  result?: StepResult;
}

export function kindOf({ kind, type, options }: Goal): ResourceRecord["kind"] {
  if (kind !== "custom") return "component";
  if (isProviderType(type)) return "provider";
  return options.id === undefined ? "custom" : "external";
}

export function* lineage(declaration: Declaration | undefined): Generator<Declaration> {
  for (let each = declaration; each; each = each.parent) yield each;
}

/** For a resource whose step did not happen. */
export function notRun(status: Exclude<StepResult["status"], "done" | "left">, goal: Goal): StepResult {
  return { status, id: goal.kind === "custom" ? UNKNOWN : undefined, outputs: {}, complete: false };
}

/** What the program is told about a step. */
export function outcomeOf({ status }: StepResult): Registration["outcome"] {
  return status === "failed" ? status : status === "skipped" || status === "blocked" ? "skipped" : "ok";
}

/** Waits for the steps of all `needs`, and says whether one of them failed or was skipped. */
export async function anyFailed(needs: readonly Declaration[]): Promise<boolean> {
  let failed = false;
  for (const need of needs) failed = outcomeOf(need.result ?? (await need.finished)) !== "ok" || failed;
  return failed;
}
