import type { Command } from "commander";
import { installPackages } from "../../api/index.ts";
import { action, jsonOption, withExamples } from "../define.ts";
import { tableLines } from "../display/table.ts";
import type { Session } from "../session.ts";
import { addVariableFlags, type VariableFlags, variablesOf } from "../variable-flags.ts";

export function define(command: Command, session: Session): void {
  command
    .option("--upgrade", "move each Terraform provider and module to the newest version allowed")
    .addOption(jsonOption());
  addVariableFlags(command);
  withExamples(command, ["plinth install", "plinth install --upgrade"]);

  action<VariableFlags & { upgrade?: boolean; json?: boolean }>(command, async ({ upgrade, json, ...flags }) => {
    const installed = await installPackages({
      ...session.projectOptions,
      upgrade,
      variables: variablesOf(session, flags),
    });
    if (json) return session.json(installed);
    if (installed.length === 0)
      return session.say("There are no packages or providers to install. To add a package, run: plinth add");
    const rows = installed.map(({ name, version = "", previousVersion, source = "", bindings }) => [
      name,
      previousVersion ? `${version} (was ${previousVersion})` : version,
      source,
      bindings.map(({ module }) => module).join(", "),
    ]);
    session.out.lines(tableLines(["PACKAGE", "VERSION", "SOURCE", "BINDINGS"], rows, session.out.paint));
  });
}
