import type { Diagnostic, SourcePosition } from "./diagnostic.ts";
import type { PropertyChange } from "./diff.ts";
import type { PropertyPath } from "./property-path.ts";
import type { Urn } from "./urn.ts";
import type { ValueMap } from "./value.ts";

export type Operation = "update" | "refresh" | "destroy" | "import";

/**
 * What happens to a resource. A `replace` makes the new copy; the old one goes in a `delete-replaced` step, earlier or
 * later. `discard` forgets a resource that was only read. A `refresh` ends as `same`, `update` or `delete`.
 */
export type StepOp =
  | "same"
  | "create"
  | "update"
  | "replace"
  | "delete-replaced"
  | "delete"
  | "read"
  | "discard"
  | "import"
  | "refresh"
  | "undecided";

/** A step as it is shown. Its secrets are concealed, unless the run was asked to show them. */
export interface StepView {
  /** Tells the steps of one run apart; one resource may have several. */
  readonly step: number;
  readonly op: StepOp;
  readonly urn: Urn;
  readonly type: string;
  readonly name: string;
  readonly kind: "custom" | "component" | "provider";
  /** Default providers are bookkeeping: displays leave them out, and summaries do not count them. */
  readonly internal: boolean;
  readonly parent?: Urn;
  readonly provider?: Urn;
  readonly dependencies: readonly Urn[];
  readonly id?: string;
  /** The URN that the resource had until an alias renamed it. */
  readonly renamedFrom?: Urn;
  /** It differs from `id` in a replacement. */
  readonly priorId?: string;
  readonly priorInputs?: ValueMap;
  readonly priorOutputs?: ValueMap;
  readonly inputs?: ValueMap;
  /** Once the step has finished. */
  readonly outputs?: ValueMap;
  readonly changes: readonly PropertyChange[];
  /** Why it is replaced, undecided, or dropped without being deleted. Completes "because ...". */
  readonly reason?: string;
  readonly deleteBeforeReplace?: boolean;
  /** The record goes and the object stays. */
  readonly retained?: boolean;
  readonly protect?: boolean;
  readonly source?: SourcePosition;
}

/** How many resources had each kind of step. `delete-replaced` counts only copies left by earlier runs. */
export type StepCounts = { readonly [Op in StepOp]?: number };

export interface RunSummary {
  readonly operation: Operation;
  readonly preview: boolean;
  readonly status: "succeeded" | "failed" | "cancelled";
  readonly counts: StepCounts;
  /** Whether any step or stack output changes, or might, or a stored value becomes secret. Reads do not count. */
  readonly changed: boolean;
  readonly outputs: ValueMap;
  readonly priorOutputs: ValueMap;
  /** The secrets among the outputs whose values change, which cannot be seen once both sides are concealed. */
  readonly changedSecrets?: readonly PropertyPath[];
  readonly durationMs: number;
}

export type EngineEvent =
  | {
      readonly type: "run-started";
      readonly operation: Operation;
      readonly preview: boolean;
      readonly project: string;
      readonly stack: string;
    }
  /** Only for a step that may take time. The others just finish. */
  | { readonly type: "step-started"; readonly step: StepView }
  | { readonly type: "step-finished"; readonly step: StepView }
  /** Its errors come as diagnostics. */
  | { readonly type: "step-failed"; readonly step: StepView }
  | { readonly type: "step-status"; readonly urn: Urn; readonly message: string }
  | { readonly type: "diagnostic"; readonly diagnostic: Diagnostic }
  | { readonly type: "run-finished"; readonly summary: RunSummary };
