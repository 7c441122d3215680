import type { StepView } from "../../model/events.ts";
import type { Urn } from "../../model/urn.ts";
import type { RecordKey } from "../../state/record.ts";
import type { PreviewFindings } from "../plan/early-deletes.ts";
import type { DeclaredAs } from "../plan/step.ts";

/** What a preview showed, as far as an update can be held to it. It is about one version of the state. */
export interface ChangePlan {
  /** Generated names follow from it. */
  readonly seed: string;
  readonly resources: ReadonlyMap<Urn, DeclaredAs>;
  /** The records whose objects are shown as deleted or replaced. */
  readonly destroyed: ReadonlySet<RecordKey>;
  /** Those of them whose objects are shown as staying. */
  readonly retained: ReadonlySet<RecordKey>;
  /** The program's selectors for the resources that it could not declare yet. */
  readonly undecided?: readonly string[];
}

/** What the user has agreed to. */
export interface Approval {
  readonly plan: ChangePlan;
  /**
   * Every plan binds generated names. A preview also binds deletes and replacements, and a saved plan creates, updates
   * and known inputs too. A preview can be held to a plan as well, which finds a breach before anything is done.
   */
  readonly binds: "names" | "destruction" | "everything";
  readonly findings?: PreviewFindings;
  /** For any other program than one that plans ahead: the preview's refresh, if it is recent enough to stand. */
  readonly refresh?: Pick<PreviewFindings, "reads" | "providers">;
  /** Asked about deletes and replacements that the plan does not show. Without it, they stop the run. */
  readonly askAgain?: (steps: readonly StepView[]) => Promise<boolean>;
}
