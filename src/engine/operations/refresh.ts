import type { RecordKey } from "../../state/record.ts";
import { runStep, type StepContext } from "../apply/run-step.ts";
import type { Selection } from "../approval/selection.ts";
import { planRefresh } from "../plan/refresh.ts";
import { Halted } from "../report/run-status.ts";

/**
 * Brings the records in line with their objects. Reads do not depend on each other, and one that fails does not stop
 * the rest. A `quiet` refresh shows only what has drifted.
 */
export async function refresh(context: StepContext, selection: Selection, quiet: boolean): Promise<void> {
  const { ledger, report } = context;
  const selected = ledger.ordered().filter((record) => selection.includesRecord(record));
  const gone: RecordKey[] = [];
  await Promise.all(
    planRefresh(selected, quiet).map(async (step) => {
      try {
        if (!(await context.calls.whenNearItsTurn(() => runStep(context, step)))) gone.push(step.prior.key);
      } catch (error) {
        if (!(error instanceof Halted)) report.error(error, { urn: step.prior.urn });
      }
    }),
  );
  // Together and last, so that a record with many such edges is repaired once.
  if (gone.length > 0) ledger.remove(gone);
}
