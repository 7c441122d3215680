import { Command, CommanderError, Option } from "commander";
import { PlinthError } from "../model/diagnostic.ts";
import { didYouMean } from "../util/suggest.ts";
import { COMMANDS } from "./commands/table.ts";
import { fullName, withExamples } from "./define.ts";
import { printableLines } from "./display/text.ts";
import { Exit } from "./exit.ts";
import { hintForOtherTools, refuseTerraformFlags } from "./other-tools.ts";
import type { GlobalOptions, Session } from "./session.ts";

/** Parses the arguments and runs the command that they name. */
export async function runCommandLine(typed: readonly string[], session: Session): Promise<void> {
  const args = normalizeArguments(typed);
  refuseTerraformFlags(args);
  const program = await buildProgram(session, (names) => names.some((name) => args.includes(name)));
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    throw error instanceof CommanderError ? new Exit(error.exitCode === 0 ? 0 : 1) : error;
  }
}

function normalizeArguments(typed: readonly string[]): readonly string[] {
  const [first, ...rest] = typed;
  // As an option of the program, `--version` would be taken from `stack export --version N`.
  if (first === "--version") return ["version", ...rest];
  // The parser's own `help` looks at one word only.
  return first === undefined || (first === "help" && rest.length > 1) ? [...rest, "--help"] : typed;
}

/** Lists every command, but loads only those that are `wanted`. */
export async function buildProgram(session: Session, wanted: (names: readonly string[]) => boolean): Promise<Command> {
  const program = new Command("plinth")
    .description("Deploy infrastructure from a program: preview a change, make it, remember it.")
    .option("-C, --cwd <folder>", "run as if started in this folder")
    .addOption(
      new Option("--color <when>", "colour the output; `auto` heeds NO_COLOR").choices(["auto", "always", "never"]),
    )
    .option("--non-interactive", "ask nothing, and print plain lines")
    .option("-v, --verbose", "write a debug log, without secrets, and say where")
    .helpOption("-h, --help", "show help and an example")
    .helpCommand(false)
    .exitOverride()
    .showHelpAfterError("Add --help to see what the command takes.")
    .configureHelp({ showGlobalOptions: true, subcommandTerm: termOf })
    .configureOutput({
      writeOut: (text) => session.out.write(text),
      writeErr: (text) => session.err.lines(printableLines(text)),
    })
    .on("command:*", ([word]: [string]) => refuseCommand(word))
    .hook("preAction", (_, command) => session.begin(command.optsWithGlobals<GlobalOptions>(), describe(command)));
  withExamples(program, ["plinth new --yes", "plinth up"]);

  for (const { name, aliases = [], group, summary, load } of COMMANDS) {
    const command = program.command(name).aliases(aliases).summary(summary).helpGroup(`${group}:`);
    command.description(`${summary.charAt(0).toUpperCase()}${summary.slice(1)}.`);
    if (wanted([name, ...aliases])) (await load()).define(command, session);
  }
  return program.commandsGroup("Other:").helpCommand("help [command]", "show the help of a command");
}

function refuseCommand(word: string): never {
  const names = COMMANDS.map(({ name }) => name);
  throw new PlinthError(`plinth has no command ${JSON.stringify(word)}`, {
    hint: hintForOtherTools(word) ?? didYouMean(word, names) ?? "To list the commands, run: plinth --help",
  });
}

/** A command that is not loaded has no arguments yet, so the top level lists names alone. */
function termOf(command: Command): string {
  if (!command.parent?.parent) return command.name();
  const operands = command.registeredArguments.map((operand) => {
    const name = `${operand.name()}${operand.variadic ? "..." : ""}`;
    return operand.required ? `<${name}>` : `[${name}]`;
  });
  return [command.name(), ...operands].join(" ");
}

/** For the debug log. Arguments and the values of options may be secrets, so only names are given. */
function describe(command: Command): string {
  return `${fullName(command)} (${Object.keys(command.optsWithGlobals()).join(", ")})`;
}
