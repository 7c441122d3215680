import type { Command } from "commander";
import { action, jsonOption, repeated, stackOption, withExamples } from "../define.ts";
import { explanationLines } from "../display/explanation.ts";
import { sections } from "../display/text.ts";
import type { RunFlags } from "../run-flags.ts";
import { runOptions } from "../runs.ts";
import type { Session } from "../session.ts";
import { addVariableFlags } from "../variable-flags.ts";

export function define(command: Command, session: Session): void {
  command
    .argument("<resource>", "a URN, a unique name or a glob")
    .addOption(stackOption())
    .option("-c, --config <key=value>", "config for this run only; repeatable", repeated)
    .addOption(jsonOption());
  addVariableFlags(command);
  withExamples(command, ["plinth explain greeting"]);

  action<RunFlags, [string]>(command, async (flags, selector) => {
    const stack = await session.openStack(flags.stack);
    const explanations = await stack.explain(selector, runOptions(session, flags));
    if (flags.json) return session.json(explanations);
    const [first = [], ...rest] = explanations.map((explanation) => explanationLines(explanation, session.style));
    session.out.lines([...first, ...rest.flatMap((lines) => sections(lines))]);
  });
}
