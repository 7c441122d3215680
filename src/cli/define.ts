import { type Command, InvalidArgumentError, Option } from "commander";
import { messageOf, PlinthError } from "../model/diagnostic.ts";
import { parseDuration } from "../model/duration.ts";
import { didYouMean } from "../util/suggest.ts";
import { hintForOtherTools } from "./other-tools.ts";

export function withExamples(command: Command, examples: readonly string[]): Command {
  const lines = examples.map((example) => `  $ ${example}`);
  return command.addHelpText("after", ["", lines.length > 1 ? "Examples:" : "Example:", ...lines].join("\n"));
}

/** Adds a command under `parent`. `usage` is its name and arguments: `rm <key>`. */
export function subcommand(
  parent: Command,
  usage: string,
  summary: string,
  examples: readonly string[],
  settings: { readonly isDefault?: boolean } = {},
): Command {
  if (parent.commands.length === 0) parent.on("command:*", ([word]: [string]) => refuseSubcommand(parent, word));
  const command = parent.command(usage, settings).summary(summary);
  command.description(`${summary.charAt(0).toUpperCase()}${summary.slice(1)}.`);
  if (settings.isDefault) parent.hook("preSubcommand", refuseUnknownSubcommand);
  return withExamples(command, examples);
}

/** Otherwise a misspelled command would be blamed on the default one, as an argument too many. */
function refuseUnknownSubcommand(parent: Command): void {
  const [word] = parent.args;
  if (word !== undefined && !word.startsWith("-") && !namesUnder(parent).includes(word)) refuseSubcommand(parent, word);
}

function refuseSubcommand(parent: Command, word: string): never {
  const name = fullName(parent);
  throw new PlinthError(`${name} has no command ${JSON.stringify(word)}`, {
    hint:
      hintForOtherTools(`${parent.name()} ${word}`) ??
      didYouMean(word, namesUnder(parent)) ??
      `To list its commands, run: ${name} --help`,
  });
}

const namesUnder = ({ commands }: Command): string[] => commands.flatMap((each) => [each.name(), ...each.aliases()]);

/** As it is typed: `plinth stack tag`. */
export const fullName = (command: Command): string =>
  command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();

/** An action that is given the options of the command and of those above it, and then the arguments. */
export function action<Options, Operands extends unknown[] = []>(
  command: Command,
  run: (options: Options, ...operands: Operands) => void | Promise<void>,
): void {
  command.action(() => run(command.optsWithGlobals() as Options, ...(command.processedArgs as Operands)));
}

export interface StackFlag {
  readonly stack?: string;
}

export const stackOption = (): Option => new Option("-s, --stack <name>", "the stack; by default the selected one");
export const jsonOption = (): Option => new Option("-j, --json", "print JSON");
export const yesOption = (): Option => new Option("-y, --yes", "do not ask for confirmation");
export const showSecretsOption = (): Option => new Option("--show-secrets", "show secrets in the clear");

export const lockTimeoutOption = (): Option =>
  new Option("--lock-timeout <duration>", "wait this long for the stack's lock, like 30s or 5m").argParser((text) => {
    try {
      return parseDuration(text);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error).replace("\n", ". "));
    }
  });

/** For an option that may be given many times. */
export const repeated = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

export function positiveInteger(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, 1 or more.");
}

/** Splits each `KEY=VALUE`. An error does not repeat what was typed, which may be a secret. */
export function assignments(flag: string, texts: readonly string[] = []): [string, string][] {
  return texts.map((text) => {
    const equals = text.indexOf("=");
    if (equals < 1) throw new PlinthError(`${flag} takes KEY=VALUE`);
    return [text.slice(0, equals), text.slice(equals + 1)];
  });
}
