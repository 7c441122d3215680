import { type Diagnostic, PlinthError } from "../model/diagnostic.ts";
import type { RunSummary, StepView } from "../model/events.ts";
import { describeUrn, type Urn } from "../model/urn.ts";
import type { ValueMap } from "../model/value.ts";

/** How a run ended. Its secrets are concealed, unless it was asked to show them. */
export interface RunResult extends RunSummary {
  /** Every finished step, in order. */
  readonly steps: readonly StepView[];
  /** Errors and warnings. */
  readonly diagnostics: readonly Diagnostic[];
}

export interface ImportResult extends RunResult {
  /** What to paste into the program, in its language. Secrets are left as placeholders. */
  readonly code: string;
}

export interface TerraformPlanResult extends RunResult {
  readonly json: string;
}

/** `declined`: `confirm` said no. `changes`: `expectNoChanges` was set, and the run itself went well. */
export type RunFailure = "failed" | "cancelled" | "declined" | "changes";

/**
 * A run began and did not do all that was asked. For `failed`, the diagnostics are the run's errors, which its events
 * have carried already. For the other reasons there is one, which they have not.
 */
export class RunError extends PlinthError {
  readonly reason: RunFailure;
  /** The last run: the preview, if it went no further. */
  readonly result: RunResult;

  constructor(reason: RunFailure, problem: string | readonly Diagnostic[], result: RunResult) {
    super(problem);
    // A caller that only logs the error still has to learn which resource failed, and where.
    this.message = this.diagnostics.map(describeDiagnostic).join("\n");
    this.name = "RunError";
    this.reason = reason;
    this.result = result;
  }
}

function describeDiagnostic({ urn, message, source, detail, hint }: Diagnostic): string {
  const place = source && `  at ${source.file}${source.line === undefined ? "" : `:${source.line}`}`;
  return [urn ? `${describeUrn(urn)}: ${message}` : message, place, detail, hint].filter(Boolean).join("\n");
}

/** A resource as the state has it. */
export interface StoredResource {
  readonly urn: Urn;
  readonly type: string;
  readonly name: string;
  /** `external`: read with the `id` option. */
  readonly kind: "custom" | "external" | "component" | "provider";
  readonly id?: string;
  readonly parent?: Urn;
  readonly provider?: Urn;
  readonly dependencies: readonly Urn[];
  readonly inputs: ValueMap;
  readonly outputs: ValueMap;
  readonly protect: boolean;
  /** Plinth's own record, which no step shows: a Terraform provider's config, or a group of dependencies. */
  readonly internal?: boolean;
  /** Replaced, and awaiting deletion. */
  readonly superseded: boolean;
  /** A run was interrupted while a provider was doing this. */
  readonly pending?: "create" | "update" | "delete";
}
