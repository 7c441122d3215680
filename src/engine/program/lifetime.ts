import { setTimeout as sleep } from "node:timers/promises";
import { PlinthError } from "../../model/diagnostic.ts";
import type { Program } from "../../model/monitor.ts";
import { parseUrn, STACK_TYPE } from "../../model/urn.ts";
import { renameReferences } from "../../state/rename.ts";
import { declare } from "./declare.ts";
import type { Deployment } from "./deployment.ts";
import { EngineMonitor } from "./monitor.ts";

/** How long a program that was told to stop may take. One that runs in this process cannot be killed. */
const STOP_GRACE_MS = 5000;

/** Runs a program and every step that it starts. Failures are reported. Says whether it ran to its end. */
export async function runProgram(deployment: Deployment, program: Program): Promise<boolean> {
  const { run } = deployment;
  const monitor = new EngineMonitor(deployment);
  const stack = {
    kind: "component",
    type: STACK_TYPE,
    name: parseUrn(run.info.stackUrn).name,
    inputs: {},
    options: {},
  } as const;
  await declare(deployment, { goal: stack, applied: [] }, undefined).settled;
  if (run.halted) return false;

  const stop = new AbortController();
  const over = new AbortController();
  const stopProgram = async (): Promise<void> => {
    await run.stopping;
    // Running steps come first: a transform or a remote component may still need the program.
    await Promise.race([monitor.idle(), run.calls.whenForced]);
    stop.abort();
    await sleep(run.calls.forced ? STOP_GRACE_MS / 5 : STOP_GRACE_MS, undefined, { signal: over.signal }).catch(
      () => {},
    );
  };
  let succeeded = false;
  try {
    await Promise.race([program(monitor, stop.signal), stopProgram()]);
    succeeded = !stop.signal.aborted;
  } catch (error) {
    if (!stop.signal.aborted) run.fail(error);
    // An error without diagnostics says that the program has logged its own.
    if (!stop.signal.aborted && !run.report.hasErrors) run.fail(new PlinthError("the program failed"));
  }
  over.abort();
  await monitor.idle();
  monitor.close();
  await Promise.all([...deployment.registry.all()].map(({ settled }) => settled));
  followRenames(deployment);
  return succeeded;
}

/** Rewrites references to renamed resources in the records that this run did not write anew. */
function followRenames({ run: { ledger }, claims }: Deployment): void {
  const renames = new Map(
    [...claims.renames].filter(([before, after]) => !ledger.current(before) && ledger.current(after)),
  );
  if (renames.size === 0) return;
  for (const record of ledger.all()) {
    const renamed = renameReferences(record, (urn) => renames.get(urn));
    if (renamed !== record) ledger.put(renamed);
  }
}
