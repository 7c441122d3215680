import type { Diagnostic } from "../../model/diagnostic.ts";
import type { EngineEvent, RunSummary, StepView } from "../../model/events.ts";
import type { Explanation } from "../../model/explanation.ts";
import type { Program, RunInfo } from "../../model/monitor.ts";
import type { PolicyPackLauncher } from "../../model/policy.ts";
import type { MissingSetting } from "../../model/provider-error.ts";
import type { Urn } from "../../model/urn.ts";
import type { ValueMap } from "../../model/value.ts";
import type { Journal } from "../../state/journal.ts";
import type { ResourceRecord } from "../../state/record.ts";
import type { Approval, ChangePlan } from "../approval/change-plan.ts";
import type { Targeting } from "../approval/selection.ts";
import type { PreviewFindings } from "../plan/early-deletes.ts";
import type { ProviderPool } from "../providers/pool.ts";

export type Task =
  /** With `runProgram`, the refresh uses the providers' current config too. */
  | {
      readonly operation: "update";
      readonly program: Program;
      readonly refresh?: boolean;
      readonly runProgram?: boolean;
    }
  /** With a program, it is run without effect, to learn the providers' current config. */
  | { readonly operation: "refresh"; readonly program?: Program }
  /** The program is run without effect, and may read the state. Nothing else is done. */
  | { readonly operation: "refresh"; readonly program: Program; readonly observeOnly: true }
  | {
      readonly operation: "destroy";
      readonly program?: Program;
      readonly refresh?: boolean;
      /** Keep protected resources and what they need, instead of refusing. */
      readonly excludeProtected?: boolean;
    }
  /** The program is run to find each resource's parent and provider. Nothing that exists is changed. */
  | { readonly operation: "import"; readonly program: Program; readonly resources: readonly ImportSpec[] };

export interface ImportSpec {
  readonly type: string;
  readonly name: string;
  /** Only a component has none. */
  readonly id?: string;
  /** It is added to the state as a parent for the others. */
  readonly component?: boolean;
  /** Of the package, for its default provider. */
  readonly version?: string;
  readonly pluginDownloadURL?: string;
  /** Selectors. A parent may also be the name of a resource that comes earlier in the same import. */
  readonly parent?: string;
  readonly provider?: string;
  readonly protect?: boolean;
}

export interface RunOptions extends Targeting {
  readonly task: Task;
  readonly info: Omit<RunInfo, "stackUrn" | "preview">;
  readonly records: readonly ResourceRecord[];
  /** Without one, the run is a preview. */
  readonly journal?: Journal;
  /** The caller closes it. One pool can serve a preview and the update after it. */
  readonly providers: ProviderPool;
  readonly approval?: Approval;
  /** Only for an update. */
  readonly policyPacks?: readonly PolicyPackLauncher[];
  readonly continueOnError?: boolean;
  /** What to do with a resource when it is in doubt whether its provider's new config reaches it. */
  readonly providerChange?: "keep" | "replace";
  /** Create again what an interrupted run may or may not have created. */
  readonly retryPending?: boolean;
  readonly showSecrets?: boolean;
  /** Secrets that are no value of the stack, and that a program or provider can still read and print. */
  readonly otherSecrets?: readonly string[];
  /** Asks for a provider's missing settings. Asked once for each provider in a pool's life. */
  readonly askSettings?: (provider: Urn, settings: readonly MissingSetting[]) => Promise<ValueMap>;
  /** Says, in the program's language, how to keep a resource that seems to have moved. Without it, none is looked for. */
  readonly aliasHint?: (from: Urn, to: Urn) => string;
  readonly onEvent?: (event: EngineEvent) => void;
  /** Start nothing new; let running steps finish. */
  readonly signal?: AbortSignal;
  /** Stop at once. Steps that do not answer stay listed as interrupted. */
  readonly forceSignal?: AbortSignal;
}

/** A run does not reject: its failures are here, and in its events. */
export interface RunResult {
  readonly summary: RunSummary;
  /** Every finished step, as in the events. */
  readonly steps: readonly StepView[];
  /** Errors and warnings, as in the events. */
  readonly diagnostics: readonly Diagnostic[];
  /** The state after the run; for a preview, as far as it is known. */
  readonly records: readonly ResourceRecord[];
  /** What a preview showed. It holds secrets, marked. */
  readonly plan: ChangePlan;
  readonly findings: PreviewFindings;
  /** For each resource that the program declared. */
  readonly explanations: ReadonlyMap<Urn, () => Explanation>;
}
