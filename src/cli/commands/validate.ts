import type { Command } from "commander";
import { type Diagnostic, isPlinthError } from "../../model/diagnostic.ts";
import { action, jsonOption, type StackFlag, stackOption, withExamples } from "../define.ts";
import { EXIT_CODES, Exit } from "../exit.ts";
import type { Session } from "../session.ts";
import { addVariableFlags, type VariableFlags, variablesOf } from "../variable-flags.ts";

export function define(command: Command, session: Session): void {
  addVariableFlags(command.addOption(stackOption()).addOption(jsonOption()));
  withExamples(command, ["plinth validate", "plinth validate --json"]);

  action<StackFlag & VariableFlags & { json?: boolean }>(command, async (flags) => {
    const project = await session.openProject();
    const diagnostics: readonly Diagnostic[] = await project
      .validate({ stack: flags.stack, variables: variablesOf(session, flags), signal: session.interrupts.signal })
      .catch((error: unknown) => (isPlinthError(error) ? error.diagnostics : Promise.reject(error)));
    const valid = !diagnostics.some(({ severity }) => severity === "error");
    if (flags.json) session.json({ valid, diagnostics });
    else for (const diagnostic of diagnostics) session.notice(diagnostic);
    if (!valid) throw new Exit(EXIT_CODES.failed);
    if (!flags.json) session.say(`The ${project.runtime === "yaml" ? "program" : "configuration"} is valid.`);
  });
}
