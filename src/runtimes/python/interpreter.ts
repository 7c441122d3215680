// Finds the Python that a project's dependencies are installed for.
import { existsSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { findExecutable, isExecutable } from "../../host/executable.ts";
import type { Environment } from "../../host/installation.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import { shellWord } from "../../util/shell.ts";
import { runTool } from "../hosting/child.ts";
import { folderHolding, type HostedProject, readOptions } from "../hosting/project.ts";

export const PYTHON_OPTIONS = {
  virtualenv: "string",
  toolchain: ["auto", "pip", "uv", "poetry"],
  typechecker: ["mypy", "pyright"],
} as const;

export interface Interpreter {
  readonly command: string;
  /** With the virtualenv activated. */
  readonly environment: Environment;
  /** The command that installs the project's dependencies. */
  readonly install: string;
}

/** `folder` is where the code is. Lock files are looked for from there upwards. */
export async function findInterpreter(project: HostedProject, folder: string): Promise<Interpreter> {
  const { directory, environment } = project;
  const { virtualenv, toolchain = "auto" } = readOptions(project, PYTHON_OPTIONS);
  const uses = (tool: string): boolean =>
    toolchain === tool || (toolchain === "auto" && folderHolding(`${tool}.lock`, folder) !== undefined);

  if (uses("uv")) {
    if (virtualenv)
      return activate(
        resolve(directory, virtualenv),
        `UV_PROJECT_ENVIRONMENT=${shellWord(virtualenv)} uv sync`,
        project,
      );
    const workspace = folderHolding("uv.lock", folder) ?? folderHolding("pyproject.toml", folder) ?? folder;
    return activate(resolve(workspace, environment.UV_PROJECT_ENVIRONMENT || ".venv"), "uv sync", project);
  }
  if (uses("poetry")) return activate(await poetryEnvironment(environment, folder), "poetry install", project);

  const packages = existsSync(join(directory, "requirements.txt")) ? "-r requirements.txt" : "pulumi";
  if (virtualenv) {
    const install = `python3 -m venv ${shellWord(virtualenv)} && ${shellWord(join(virtualenv, "bin", "pip"))} install ${packages}`;
    return activate(resolve(directory, virtualenv), install, project);
  }
  const names = environment.PULUMI_PYTHON_CMD ? [environment.PULUMI_PYTHON_CMD] : ["python3", "python"];
  for (const name of names) {
    const command = await findExecutable(name, environment, directory);
    if (command) return { command, environment, install: `${shellWord(name)} -m pip install ${packages}` };
  }
  throw new PlinthError(`this project needs Python, and ${names[0]} is not on PATH`, {
    hint: "Install it (apt install python3, or brew install python), or set PULUMI_PYTHON_CMD to an interpreter.",
  });
}

async function activate(virtualenv: string, install: string, { environment }: HostedProject): Promise<Interpreter> {
  const command = join(virtualenv, "bin", "python");
  if (!(await isExecutable(command))) {
    throw new PlinthError(`there is no Python virtualenv in ${virtualenv}`, { hint: `To make it, run: ${install}` });
  }
  const PATH = [dirname(command), environment.PATH].filter(Boolean).join(delimiter);
  return { command, install, environment: { ...environment, PATH, VIRTUAL_ENV: virtualenv, PYTHONHOME: undefined } };
}

async function poetryEnvironment(environment: Environment, directory: string): Promise<string> {
  const command = await findExecutable("poetry", environment, directory);
  if (!command) {
    throw new PlinthError("this project uses Poetry, and poetry is not on PATH", {
      hint: "To install it, run: pipx install poetry",
    });
  }
  return runTool({ command, args: ["env", "info", "--path"], environment }, { directory }, () => ({
    message: "Poetry has no environment for this project",
    hint: "To make it, run: poetry install",
  }));
}
