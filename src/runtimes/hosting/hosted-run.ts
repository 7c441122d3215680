// What every program on one of Pulumi's SDKs needs around it: the services, its logs, and a check of how it ended.

import { describeExit, type Exit } from "../../host/owned-process.ts";
import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import type { LiveProgram, Monitor, RunInfo } from "../../model/monitor.ts";
import { type EncodedConfig, encodeConfig } from "../../protocols/pulumi/config.ts";
import { engineService } from "../../protocols/pulumi/engine-server.ts";
import { serveMonitor } from "../../protocols/pulumi/monitor/server.ts";
import type { Transport } from "../../protocols/pulumi/rpc-server.ts";
import { runLive } from "../live.ts";
import { describeCrash } from "./crashes.ts";

export interface HostedRun extends EncodedConfig {
  readonly run: RunInfo;
  /** Of both the monitor and the engine service. */
  readonly address: string;
  readonly parallel: number;
  /** Takes a line of the program's own output. */
  readonly onLine: (line: string) => void;
}

/** The Python SDK starts four threads for each. */
const MAX_PARALLEL = 256;

/** Runs the program. If that failed, it gives the end of the sentence "the program ...". */
type Work = (run: HostedRun) => Promise<string | undefined>;

export function hostProgram(monitor: Monitor, transport: Transport, work: Work): Promise<LiveProgram | undefined> {
  return runLive((stayAlive) => hostToEnd(monitor, transport, work, stayAlive));
}

async function hostToEnd(
  monitor: Monitor,
  transport: Transport,
  work: Work,
  stayAlive: () => Promise<void>,
): Promise<void> {
  const { run } = monitor;
  let reported = false;
  const log = (diagnostic: Diagnostic): void => {
    const crash = describeCrash(diagnostic);
    reported ||= diagnostic.severity === "error";
    // Once a resource has failed, its missing outputs may crash the program. Only the first failure is reported.
    if (crash && server.hasFailure()) monitor.log({ ...diagnostic, severity: "debug" });
    else for (const part of crash ?? [withOurCommand(diagnostic)]) monitor.log(part);
  };
  const engine = engineService({ log, status: (urn, message) => monitor.status(urn, message), rootUrn: run.stackUrn });
  const server = await serveMonitor(monitor, transport, [engine], stayAlive);
  try {
    const failure = await work({
      run,
      address: server.address,
      parallel: Math.min(run.parallel, MAX_PARALLEL),
      ...encodeConfig(run.config),
      onLine: (message) => monitor.log({ severity: "info", message }),
    });
    if (failure === undefined && server.hasStackOutputs()) return;
    if (reported || server.hasFailure()) throw new PlinthError([]);
    if (failure !== undefined) throw new PlinthError(`the program ${failure}`);
    // Taking this for success would delete whatever the program had yet to declare.
    throw new PlinthError("the program exited before it had finished declaring its resources", {
      hint: "Let it run to its end, with no call that exits the process.",
    });
  } finally {
    await server.close();
  }
}

/** The SDKs' message for missing config names a command that the user may not have. */
function withOurCommand(diagnostic: Diagnostic): Diagnostic {
  const command = /^\s*please set a value using the command `pulumi (config set .*)`$/.exec(
    diagnostic.detail ?? "",
  )?.[1];
  return command ? { ...diagnostic, detail: undefined, hint: `To set it, run: plinth ${command}` } : diagnostic;
}

export const failureOf = (exit: Exit): string | undefined => (exit.code === 0 ? undefined : describeExit(exit));
