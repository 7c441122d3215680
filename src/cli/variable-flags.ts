// `--var` and `--var-file`, for Terraform configurations.
import { resolve } from "node:path";
import type { Command } from "commander";
import type { RunOptions, VariableRequest } from "../api/index.ts";
import { assignments } from "./define.ts";
import { printableLines } from "./display/text.ts";
import type { Session } from "./session.ts";

type Given = { readonly file: string } | { readonly assignment: string };

/** Both hold one list, since the later of two flags wins whichever they are. */
export interface VariableFlags {
  readonly var?: readonly Given[];
  readonly varFile?: readonly Given[];
}

export function addVariableFlags(command: Command): Command {
  const all: Given[] = [];
  const add = (given: Given): Given[] => {
    all.push(given);
    return all;
  };
  return command
    .option("--var <name=value>", "set a Terraform variable; repeatable", (assignment) => add({ assignment }))
    .option("--var-file <file>", "read Terraform variables from a .tfvars file; repeatable", (file) => add({ file }));
}

export function variablesOf({ cwd }: Session, flags: VariableFlags): RunOptions["variables"] {
  return (flags.var ?? flags.varFile)?.map((given) =>
    "file" in given ? resolve(cwd, given.file) : Object.fromEntries(assignments("--var", [given.assignment])),
  );
}

export function askVariable(session: Session, { name, description, secret }: VariableRequest): Promise<string> {
  return session.withTerminal(() => {
    if (description) session.err.lines(printableLines(description).map((line) => session.err.paint("dim", line)));
    return session.require({ text: `var.${name}:`, hidden: secret });
  });
}
