import { createInterface } from "node:readline";
import type { Command } from "commander";
import type { Stack } from "../../api/index.ts";
import { isPlinthError } from "../../model/diagnostic.ts";
import { action, type StackFlag, stackOption, withExamples } from "../define.ts";
import { printableLines } from "../display/text.ts";
import type { Session } from "../session.ts";
import { addVariableFlags, type VariableFlags, variablesOf } from "../variable-flags.ts";

type Console = Parameters<Parameters<Stack["console"]>[0]>[0];

const HELP = [
  "Type an expression, such as var.region or aws_instance.web.id, to see its value.",
  "type(EXPRESSION) shows its type. To leave, type exit or press Ctrl-D.",
];

export function define(command: Command, session: Session): void {
  addVariableFlags(command.addOption(stackOption()));
  withExamples(command, [
    "plinth console",
    "echo 'cidrsubnet(var.cidr, 8, 1)' | plinth console --var cidr=10.0.0.0/16",
  ]);

  action<StackFlag & VariableFlags>(command, async (flags) => {
    const stack = await session.openStack(flags.stack);
    const options = { variables: variablesOf(session, flags), signal: session.interrupts.signal };
    await stack.console((console) => evaluateInput(session, console), options);
  });
}

/** On a terminal the session goes on after an error. From a pipe, the first error ends it. */
async function evaluateInput(session: Session, console: Console): Promise<void> {
  for await (const text of expressions(session, console)) {
    if (text.trim() === "exit") return;
    try {
      session.out.lines(text.trim() === "help" ? HELP : printableLines(await console.evaluate(text)));
    } catch (error) {
      if (!session.interactive || !isPlinthError(error)) throw error;
      for (const diagnostic of error.diagnostics) session.notice(diagnostic);
    }
  }
}

/** An expression goes on to the next line if it is incomplete, or if its line ends with a backslash. */
async function* expressions(session: Session, console: Console): AsyncGenerator<string> {
  const { interactive: terminal, stdin: input, err } = session;
  const reader = createInterface({ input, output: terminal ? err.stream : undefined, terminal, crlfDelay: Infinity });
  let [text, closed] = ["", false];
  const prompt = (): void => {
    reader.setPrompt(text === "" ? "> " : ". ");
    if (terminal && !closed) reader.prompt();
  };
  reader.on("SIGINT", () => reader.close());
  reader.on("close", () => {
    closed = true;
  });
  try {
    prompt();
    for await (const line of reader) {
      if (text !== "" || !/^\s*(#|\/\/|$)/.test(line)) text += line.endsWith("\\") ? line.slice(0, -1) : `${line}\n`;
      if (text.endsWith("\n") && !line.endsWith("\\") && !console.isIncomplete(text)) {
        yield text;
        text = "";
      }
      prompt();
    }
    if (text !== "") yield text.trimEnd();
  } finally {
    reader.close();
  }
}
