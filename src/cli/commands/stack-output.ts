import { type Command, Option } from "commander";
import { PlinthError } from "../../model/diagnostic.ts";
import { reveal } from "../../model/secrecy.ts";
import { own, type ValueMap } from "../../model/value.ts";
import { toPlainJson } from "../../model/value-json.ts";
import { didYouMean } from "../../util/suggest.ts";
import { action, jsonOption, type StackFlag, showSecretsOption, subcommand } from "../define.ts";
import { mapLines, plainText, printValue } from "../display/stored.ts";
import type { Session } from "../session.ts";

interface Flags extends StackFlag {
  readonly json?: boolean;
  readonly shell?: boolean;
  readonly showSecrets?: boolean;
}

export function defineOutput(stack: Command, session: Session): void {
  const command = subcommand(stack, "output [name]", "print the stack's outputs, or one of them", [
    "plinth stack output --json",
    "plinth stack output kubeconfig --show-secrets > kubeconfig",
  ])
    .addOption(jsonOption())
    .addOption(new Option("--shell", "print assignments for a shell to evaluate").conflicts("json"))
    .addOption(showSecretsOption());

  action<Flags, [string?]>(command, async ({ stack: stackName, json, shell, showSecrets }, name) => {
    const stack = await session.openStack(stackName);
    const stored = await stack.outputs({ showSecrets });
    const outputs = showSecrets ? reveal(stored) : stored;
    const value = name === undefined ? outputs : own(outputs, name);
    if (value === undefined) {
      throw new PlinthError(`stack ${stack.name} has no output ${JSON.stringify(name)}`, {
        hint: didYouMean(name ?? "", Object.keys(outputs)) ?? "To list its outputs, run: plinth stack output",
      });
    }
    if (json) session.json(toPlainJson(value));
    else if (shell) printValue(session.out, shellScript(name === undefined ? outputs : { [name]: value }));
    else if (name !== undefined) printValue(session.out, value);
    else if (Object.keys(outputs).length > 0) session.out.lines(mapLines(outputs));
    else session.say(`Stack ${stack.name} has no outputs.`);
  });
}

function shellScript(outputs: ValueMap): string {
  const assignments = Object.entries(outputs).map(([name, value]) => {
    if (!/^[A-Za-z_]\w*$/.test(name)) {
      throw new PlinthError(`the output ${JSON.stringify(name)} cannot be the name of a shell variable`, {
        hint: "Ask for the other outputs by name, or use --json.",
      });
    }
    return `${name}='${plainText(value).replaceAll("'", "'\\''")}'`;
  });
  return assignments.join("\n");
}
