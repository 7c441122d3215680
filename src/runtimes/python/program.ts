import { existsSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../host/installation.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import type { Program } from "../../model/monitor.ts";
import { runTool } from "../hosting/child.ts";
import { failureOf, type HostedRun, hostProgram } from "../hosting/hosted-run.ts";
import { entryPointOf, type HostedProject, readOptions } from "../hosting/project.ts";
import { type RunnerCommand, RunnerPool } from "../hosting/runner-pool.ts";
import { findInterpreter, type Interpreter, PYTHON_OPTIONS } from "./interpreter.ts";

const RUNNER = join(PACKAGE_ROOT, "src", "runtimes", "python", "run_program.py");
const MISSING_SDK_CODE = 86;

export function pythonProgram(project: HostedProject): Program {
  const runners = new RunnerPool();
  const warmUp: Program["warmUp"] = (runs, until) =>
    runners.warmUp(runs, until, async () => {
      const { directory } = await entryPointOf(project);
      return runnerFor(await findInterpreter(project, directory), directory);
    });
  const program: Program = async (monitor, signal) => {
    const { typechecker } = readOptions(project, PYTHON_OPTIONS);
    const { directory, name } = await entryPointOf(project);
    if (name === "." && !existsSync(join(directory, "__main__.py"))) {
      throw new PlinthError(`there is no __main__.py in ${directory}`, {
        hint: "Put the program there, or set `main` in the project file.",
      });
    }
    const python = await findInterpreter(project, directory);
    if (typechecker) {
      await runTool({ ...python, args: ["-m", typechecker, directory] }, { directory, signal }, (output) => ({
        message: `${typechecker} did not accept the program`,
        hint: output.includes(`No module named ${typechecker}`)
          ? `Add ${typechecker} to the project's dependencies, and run: ${python.install}`
          : undefined,
      }));
    }
    return hostProgram(monitor, "socket", async (run) => {
      const handover = handoverOf(run, join(directory, name), project.directory);
      const exit = await runners.run(runnerFor(python, directory), { signal, handover, onLine: run.onLine });
      if (exit.code !== MISSING_SDK_CODE) return failureOf(exit);
      throw new PlinthError(`Pulumi's SDK is not installed for ${python.command}`, {
        hint: `To install it, run: ${python.install}`,
      });
    });
  };
  return Object.assign(program, { warmUp });
}

function runnerFor({ command, environment }: Interpreter, directory: string): RunnerCommand {
  return { command, args: ["-u", RUNNER, String(MISSING_SDK_CODE)], environment, directory };
}

function handoverOf({ run, address, parallel, config, secretKeys }: HostedRun, program: string, root: string): string {
  return JSON.stringify({
    program,
    config: Object.fromEntries(config),
    secretKeys,
    settings: {
      monitor: address,
      engine: address,
      organization: run.organization,
      project: run.project,
      stack: run.stack,
      root_directory: root,
      dry_run: run.preview,
      parallel,
    },
  });
}
