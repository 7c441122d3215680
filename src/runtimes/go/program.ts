import type { Environment } from "../../host/installation.ts";
import type { Program } from "../../model/monitor.ts";
import { runChild } from "../hosting/child.ts";
import { failureOf, type HostedRun, hostProgram } from "../hosting/hosted-run.ts";
import { entryPointOf, type HostedProject } from "../hosting/project.ts";
import { goExecutable } from "./build.ts";

export function goProgram(project: HostedProject): Program {
  return async (monitor, signal) => {
    const { directory } = await entryPointOf(project);
    const command = await goExecutable(project, { folder: directory, fallback: monitor.run.project, signal });
    return hostProgram(monitor, "socket", async (run) => {
      const environment = { ...project.environment, ...settingsOf(run, project.directory) };
      return failureOf(await runChild({ command, args: [], environment }, { directory, signal, onLine: run.onLine }));
    });
  };
}

/** The Go SDK reads everything from its environment, secret config too. */
function settingsOf({ run, address, parallel, config, secretKeys }: HostedRun, root: string): Environment {
  return {
    PULUMI_MONITOR: address,
    PULUMI_ENGINE: address,
    PULUMI_ORGANIZATION: run.organization,
    PULUMI_PROJECT: run.project,
    PULUMI_STACK: run.stack,
    PULUMI_ROOT_DIRECTORY: root,
    PULUMI_DRY_RUN: String(run.preview),
    PULUMI_PARALLEL: String(parallel),
    PULUMI_CONFIG: JSON.stringify(Object.fromEntries(config)),
    PULUMI_CONFIG_SECRET_KEYS: JSON.stringify(secretKeys),
  };
}
