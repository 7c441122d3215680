import type { Transform } from "../../model/goal.ts";
import type { DeferredScope } from "../../model/monitor.ts";
import type { Urn } from "../../model/urn.ts";
import type { ValueMap } from "../../model/value.ts";
import type { RecordKey } from "../../state/record.ts";
import type { Selection } from "../approval/selection.ts";
import type { Run } from "../operations/run.ts";
import { Claims } from "../resolve/claims.ts";
import type { Declaration } from "../resolve/declaration.ts";
import type { ProviderChoice } from "../resolve/inheritance.ts";
import { Registry } from "../resolve/registry.ts";
import type { Transformed } from "../resolve/transforms.ts";

/** What the engine gathers while one program runs. */
export class Deployment {
  readonly run: Run;
  readonly selection: Selection;
  readonly claims: Claims;
  readonly registry = new Registry();
  readonly stackTransforms: Transform[] = [];
  readonly gaps: DeferredScope[] = [];
  /** Remote components whose provider has yet to register them. */
  readonly constructing = new Map<Urn, Transformed>();
  /** The components whose outputs the program has set. */
  readonly withOutputs = new Set<Urn>();
  /** Stored once the program has succeeded: Pulumi's SDKs send what they have even when it throws. */
  stackOutputs: ValueMap | undefined;
  /** Why each record that this run made vacant had to go. */
  readonly vacated = new Map<RecordKey, string>();
  readonly usedChoices = new Set<ProviderChoice>();
  /** For a resource, the first thing at or below it that a default provider served. */
  readonly fellToDefault = new Map<Urn, string>();
  /** Resources that wait for an interrupted operation to be settled. */
  readonly waiting: Declaration[] = [];
  /** Resources to be adopted with whatever inputs they turn out to have. */
  readonly adoptAsFound: ReadonlySet<Urn>;

  constructor(run: Run, selection: Selection, adoptAsFound: ReadonlySet<Urn> = new Set()) {
    this.adoptAsFound = adoptAsFound;
    this.run = run;
    this.selection = selection;
    this.claims = new Claims(run.ledger.all());
  }
}
