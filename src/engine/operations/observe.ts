import type { Diagnostic } from "../../model/diagnostic.ts";
import type { Program } from "../../model/monitor.ts";
import { holdsObject } from "../../state/lifecycle.ts";
import { selectOnly } from "../approval/selection.ts";
import { findCyclicNeed } from "../plan/checks.ts";
import { type Deployment, newDeployment } from "../program/deployment.ts";
import { runProgram } from "../program/lifetime.ts";
import { kindOf } from "../resolve/declaration.ts";
import { newRun, type Run } from "./run.ts";

/**
 * Runs a program as a preview that plans no managed resource, to learn what it declares. `run` gets its errors
 * and warnings, and from then on uses the providers' current config wherever that reaches the same place. With
 * `meanwhile`, only that config and the deletion rule are wanted, and the program may stay alive until it is done.
 * With `wantsOutputs` too, its errors are only warnings, so that an output cannot stand in the way of a refresh.
 */
export async function observe(
  run: Run,
  program: Program,
  meanwhile?: (deployment: Deployment) => Promise<void>,
  wantsOutputs = false,
): Promise<Deployment> {
  const providersOnly = meanwhile !== undefined;
  const servesDeletes = providersOnly && !run.info.preview && run.options.task.operation !== "refresh";
  const apart = newRun(
    {
      ...run.options,
      info: { ...run.options.info, providersOnly, servesDeletes, wantsOutputs },
      records: run.ledger.all(),
      journal: undefined,
      approval: undefined,
      onEvent: (event) =>
        event.type === "diagnostic" && run.report.log(wantsOutputs ? asWarning(event.diagnostic) : event.diagnostic),
    },
    run.report.redactor,
  );
  const quiet = { ...apart, deletionRules: run.deletionRules, namedHooks: run.namedHooks.collector() };
  void run.status.stopping.then(() => quiet.status.halt());
  void run.calls.whenForced.then(() => quiet.calls.force());

  // Managed resources keep their old edges here, so what now needs one of its former dependents is left as it is too.
  const selection = selectOnly(
    ({ goal, prior }, needs) =>
      kindOf(goal) !== "custom" &&
      // Reading another object in place of a managed one is a replacement, which is for the update to make or refuse.
      !(prior && holdsObject(prior)) &&
      needs.every(({ result }) => result?.key !== undefined) &&
      !findCyclicNeed(quiet.ledger, prior, needs),
  );
  const deployment = newDeployment(quiet, selection);
  await runProgram(quiet, deployment, program, async () => {
    for (const { goal, prior, result } of deployment.registry.all()) {
      if (!prior || kindOf(goal) !== "provider" || result?.status !== "done" || result.key === undefined) continue;
      const instance = (await quiet.providers.of(result.key)).within(run.calls);
      run.providers.declare(instance, undefined, prior.urn);
      run.findings.providers.set(prior.urn, instance);
    }
    await meanwhile?.(deployment);
  });
  return deployment;
}

const asWarning = (diagnostic: Diagnostic): Diagnostic =>
  diagnostic.severity === "error" ? { ...diagnostic, severity: "warning" } : diagnostic;
