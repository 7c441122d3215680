import type { StepOp } from "../../model/events.ts";
import type { Urn } from "../../model/urn.ts";
import type { ValueMap } from "../../model/value.ts";
import type { RecordKey } from "../../state/record.ts";

/** What a preview showed, as far as an update can be held to it. It is about one version of the state. */
export interface ChangePlan {
  /** Generated names follow from it. */
  readonly seed: string;
  readonly resources: ReadonlyMap<Urn, PlannedResource>;
  /** The records whose objects are shown as deleted or replaced. */
  readonly destroyed: ReadonlySet<RecordKey>;
}

export interface PlannedResource {
  readonly op: StepOp;
  readonly provider?: Urn;
  /** The object that it imports or reads. */
  readonly id?: string;
  /** May be partly unknown. */
  readonly inputs: ValueMap;
}
