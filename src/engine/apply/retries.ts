// Further attempts at a provider's call, for as long as an error hook asks for them.

import { diagnosticsOf } from "../../model/diagnostic.ts";
import { isPartialFailure, isUncertainFailure } from "../../model/provider-error.ts";
import type { Ledger } from "../../state/ledger.ts";
import type { Guard } from "../approval/guard.ts";
import type { PlannedStep } from "../plan/step.ts";
import type { Reporter } from "../report/reporter.ts";
import type { RunStatus } from "../report/run-status.ts";
import { askToRetry, type HookContext } from "./hooks.ts";
import type { RunJournal } from "./journal.ts";

interface RetryContext extends HookContext {
  readonly ledger: Ledger;
  readonly guard: Guard;
  readonly journal: RunJournal;
  readonly report: Reporter;
  readonly status: RunStatus;
}

const MAX_ATTEMPTS = 100;

/** `attempt` has recorded what is known of a failure by the time that it throws. */
export async function withRetries<Step extends PlannedStep, T>(
  context: RetryContext,
  first: Step,
  attempt: (step: Step) => Promise<T>,
): Promise<T> {
  const { ledger, journal, report, status } = context;
  const record = first.record ?? first.prior;
  if (!record?.hooks?.onError) return attempt(first);
  const about = { urn: record.urn, source: first.source };
  const errors: string[] = [];
  for (let step = first; ; ) {
    try {
      return await attempt(step);
    } catch (error) {
      const next = nextAttempt(ledger, step, error);
      if (!next || status.halted) throw error;
      const text = diagnosticsOf(error)
        .map(({ message }) => message)
        .join("\n");
      errors.unshift(text);
      // A kill during the hook must find the failure in the state, and not an operation that is still open.
      await journal.flush();
      if (!(await askToRetry(context, first, [...errors], error)) || status.halted) throw error;
      if (errors.length === MAX_ATTEMPTS) {
        report.warn(`it is not tried again after ${MAX_ATTEMPTS} attempts`, about);
        throw error;
      }
      report.warn(`attempt ${errors.length} failed, and an error hook asks for another: ${text}`, about);
      // What this run has half made is its own to delete, although no preview showed that.
      if (step.record && next.record?.key !== step.record.key) context.guard.destroyed.add(step.record.key);
      step = next;
    }
  }
}

/** A create that may have made an object which the state does not know is not repeated. */
function nextAttempt<Step extends PlannedStep>(ledger: Ledger, step: Step, error: unknown): Step | undefined {
  if (step.action !== "apply") return step;
  if (!isPartialFailure(error) && !isUncertainFailure(error)) return step;
  const left = ledger.get(step.record.key);
  if (left.status !== "live") return undefined;
  if (step.request.prior) return { ...step, prior: left };
  // The half-made object becomes the old copy of a replacement, so that it is not forgotten.
  return {
    ...step,
    deleteFirst: undefined,
    prior: { ...left, hooks: undefined },
    record: { ...step.record, key: ledger.newKey() },
  };
}
