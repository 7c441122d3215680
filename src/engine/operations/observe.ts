import type { Program } from "../../model/monitor.ts";
import { selectOnly } from "../approval/selection.ts";
import { Deployment } from "../program/deployment.ts";
import { runProgram } from "../program/lifetime.ts";
import { kindOf } from "../resolve/declaration.ts";
import { Run } from "./run.ts";

/**
 * Runs a program as a preview that plans no managed resource, to learn what it declares. `run` gets its errors
 * and warnings, and from then on uses the providers' current config wherever that reaches the same place.
 */
export async function observe(run: Run, program: Program): Promise<Deployment> {
  const quiet = new Run(
    {
      ...run.options,
      records: run.ledger.all(),
      journal: undefined,
      approval: undefined,
      onEvent: (event) => event.type === "diagnostic" && run.report.log(event.diagnostic),
    },
    run.redactor,
  );
  void run.stopping.then(() => quiet.halt());
  void run.calls.whenForced.then(() => quiet.calls.force());

  const selection = selectOnly(
    ({ goal }, needs) => kindOf(goal) !== "custom" && needs.every(({ settlement }) => settlement?.key !== undefined),
  );
  const deployment = new Deployment(quiet, selection);
  await runProgram(deployment, program);
  for (const { goal, prior, settlement } of deployment.registry.all()) {
    if (!prior || kindOf(goal) !== "provider" || settlement?.status !== "done" || settlement.key === undefined)
      continue;
    run.providers.declare((await quiet.providers.of(settlement.key)).within(run), undefined, prior.urn);
  }
  return deployment;
}
