import { builtEntry } from "../../host/installation.ts";
import type { Program } from "../../model/monitor.ts";
import { runChild } from "../hosting/child.ts";
import { failureOf, type HostedRun, hostProgram } from "../hosting/hosted-run.ts";
import { entryPointOf, type HostedProject } from "../hosting/project.ts";
import { type LoadSettings, nodeLaunch } from "./launch.ts";

/** What child/program.ts reads from file descriptor 3. */
export interface Handover {
  readonly load: LoadSettings;
  readonly config: Readonly<Record<string, string>>;
  readonly secretKeys: readonly string[];
}

/** The SDK's own runner sets up the stack. It is given an entry of ours as the program, which loads the user's. */
export function nodeProgram(project: HostedProject): Program {
  return async (monitor, signal) => {
    const { directory, name } = await entryPointOf(project);
    const { nodeArgs, load, sdkModule } = nodeLaunch(project, directory, name);
    const args = [...nodeArgs, sdkModule("cmd/run")];
    return hostProgram(monitor, "socket", async (run) => {
      const handover: Handover = { load, config: Object.fromEntries(run.config), secretKeys: run.secretKeys };
      const command = {
        command: process.execPath,
        args: [...args, ...flagsOf(run, project.directory), builtEntry("nodejs-program")],
        // Left over from an outer run of Pulumi, these would turn on ts-node and make an update a preview.
        environment: { ...project.environment, PULUMI_NODEJS_TYPESCRIPT: undefined, PULUMI_NODEJS_DRY_RUN: undefined },
      };
      const options = { directory, signal, handover: JSON.stringify(handover), onLine: run.onLine };
      return failureOf(await runChild(command, options));
    });
  };
}

function flagsOf({ run, address, parallel }: HostedRun, root: string): string[] {
  return [
    `--monitor=${address}`,
    `--engine=${address}`,
    `--organization=${run.organization}`,
    `--project=${run.project}`,
    `--stack=${run.stack}`,
    `--root-directory=${root}`,
    `--parallel=${parallel}`,
    `--dry-run=${run.preview}`,
  ];
}
