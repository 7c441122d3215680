// A program's lifetime: it starts, declares its resources, may stay alive through the deletes, and ends.
import { setTimeout as sleep } from "node:timers/promises";
import { PlinthError } from "../../model/diagnostic.ts";
import type { LiveProgram, Program } from "../../model/monitor.ts";
import { parseUrn, STACK_TYPE } from "../../model/urn.ts";
import { renameReferences } from "../../state/rename.ts";
import type { Deployment } from "./deployment.ts";
import { EngineMonitor } from "./monitor.ts";
import type { RunContext } from "./resource-steps.ts";

/** How long a program that was told to stop may take. One that runs in this process cannot be killed. */
const STOP_GRACE_MS = 5000;

/**
 * Runs a program and every step that it starts, and then `afterwards`, which is told whether the program ran to its
 * end. A program that stays alive is ended only after that. Its failures are reported.
 */
export async function runProgram(
  context: RunContext,
  deployment: Deployment,
  program: Program,
  afterwards?: (complete: boolean) => Promise<void>,
): Promise<void> {
  const { registry } = deployment;
  const { name } = parseUrn(context.info.stackUrn);
  const stack = { kind: "component", type: STACK_TYPE, name, inputs: {}, options: {} } as const;
  await registry.declare({ goal: stack, applied: [] }, undefined).finished;
  if (context.status.halted) return;

  context.namedHooks.programStarted();
  const monitor = new EngineMonitor(context, deployment);
  const stop = new AbortController();
  let live: LiveProgram | undefined;
  const complete = await supervise(context, monitor, stop, async () => {
    live = (await program(monitor, stop.signal)) ?? undefined;
  });
  await monitor.idle();
  monitor.enter(live ? "declared" : "closed");
  try {
    await Promise.all([...registry.all()].map(({ finished }) => finished));
    followRenames(context, deployment);
    await afterwards?.(complete);
  } finally {
    if (live) await supervise(context, monitor, stop, async () => live?.end());
    monitor.enter("closed");
  }
}

/** Waits for a part of the program's life, and tells it to stop if the run does. Says whether it came to its own end. */
async function supervise(
  { status, calls, report }: RunContext,
  monitor: EngineMonitor,
  stop: AbortController,
  part: () => Promise<void>,
): Promise<boolean> {
  const over = new AbortController();
  const stopProgram = async (): Promise<void> => {
    await status.stopping;
    // Running steps come first: a transform or a remote component may still need the program.
    await Promise.race([monitor.idle(), calls.whenForced]);
    // It has gone on to another part, in which a delete may need it.
    if (over.signal.aborted) return;
    stop.abort();
    const graceMs = calls.forced ? STOP_GRACE_MS / 5 : STOP_GRACE_MS;
    await sleep(graceMs, undefined, { signal: over.signal }).catch(() => {});
  };
  try {
    await Promise.race([part(), stopProgram()]);
    return !stop.signal.aborted;
  } catch (error) {
    if (!stop.signal.aborted) status.fail(error);
    // An error without diagnostics says that the program has logged its own.
    if (!stop.signal.aborted && !report.hasErrors) status.fail(new PlinthError("the program failed"));
    return false;
  } finally {
    over.abort();
  }
}

/** Rewrites references to renamed resources in the records that this run did not write itself. */
function followRenames({ ledger }: RunContext, { claims }: Deployment): void {
  const renames = new Map(
    [...claims.renames].filter(([before, after]) => !ledger.current(before) && ledger.current(after)),
  );
  if (renames.size === 0) return;
  for (const record of ledger.all()) {
    const renamed = renameReferences(record, (urn) => renames.get(urn));
    if (renamed !== record) ledger.put(renamed);
  }
}
