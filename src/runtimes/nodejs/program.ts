import { builtEntry } from "../../host/installation.ts";
import type { Program } from "../../model/monitor.ts";
import { failureOf, type HostedRun, hostProgram } from "../hosting/hosted-run.ts";
import { entryPointOf, type HostedProject } from "../hosting/project.ts";
import { type RunnerCommand, RunnerPool } from "../hosting/runner-pool.ts";
import { type LoadSettings, nodeLaunch } from "./launch.ts";

/** What child/program.ts reads from file descriptor 3. */
export interface Handover {
  /** The arguments of the SDK's runner. */
  readonly args: readonly string[];
  readonly load: LoadSettings;
  readonly config: Readonly<Record<string, string>>;
  readonly secretKeys: readonly string[];
}

/** Any other argument of Node's may run the user's code, as `--require` does, or take a port, as `--inspect` does. */
const PASSIVE_ARGUMENT = /^--(max[-_][\w-]+=\d+|no-(warnings|deprecation)|enable-source-maps|use-[a-z]+-ca)$/;

/** Our entry starts the SDK's own runner, which sets up the stack. The runner calls back, and we load the user's code. */
export function nodeProgram(project: HostedProject): Program {
  const runners = new RunnerPool();
  const warmUp: Program["warmUp"] = (runs, until) =>
    runners.warmUp(runs, until, async () => {
      const { runner, startsQuietly } = await prepare(project);
      return startsQuietly ? runner : undefined;
    });
  const program: Program = async (monitor, signal) => {
    const { runner, load } = await prepare(project);
    return hostProgram(monitor, "socket", async (run) => {
      const args = [...flagsOf(run, project.directory), builtEntry("nodejs-program")];
      const handover: Handover = { args, load, config: Object.fromEntries(run.config), secretKeys: run.secretKeys };
      return failureOf(await runners.run(runner, { signal, handover: JSON.stringify(handover), onLine: run.onLine }));
    });
  };
  return Object.assign(program, { warmUp });
}

interface Prepared {
  readonly runner: RunnerCommand;
  readonly load: LoadSettings;
  /** Whether the process does nothing that the user could notice until it has its handover. */
  readonly startsQuietly: boolean;
}

async function prepare(project: HostedProject): Promise<Prepared> {
  const { directory, name } = await entryPointOf(project);
  const { nodeArgs, load, sdkModule } = nodeLaunch(project, directory, name);
  const runner = {
    command: process.execPath,
    args: [...nodeArgs, builtEntry("nodejs-program"), sdkModule("cmd/run")],
    // Left over from an outer run of Pulumi, these would turn on ts-node and make an update a preview.
    environment: { ...project.environment, PULUMI_NODEJS_TYPESCRIPT: undefined, PULUMI_NODEJS_DRY_RUN: undefined },
    directory,
  };
  const allArgs = [...nodeArgs, ...(project.environment.NODE_OPTIONS?.match(/\S+/g) ?? [])];
  return { runner, load, startsQuietly: allArgs.every((argument) => PASSIVE_ARGUMENT.test(argument)) };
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
