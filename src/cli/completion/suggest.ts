import type { Command, Option } from "commander";

export interface Candidate {
  readonly word: string;
  readonly summary?: string;
}

export interface Suggestions {
  /** Files and folders are left to the shell. */
  readonly kind: "words" | "files" | "folders";
  readonly candidates: readonly Candidate[];
}

/** Lists the stacks of the project that `--cwd` names. */
export type StackNames = (folder: string | undefined) => Promise<readonly string[]>;

/** Where the words before the cursor lead. */
interface Position {
  command: Command;
  operands: number;
  /** The option whose value comes next. */
  awaiting?: Option;
  folder?: string;
}

/** Bash puts a suggestion on the command line unquoted, so it must mean nothing to a shell. */
const PLAIN_WORD = /^[\w.=/-]+$/;
const STACK_OPERANDS = ["stack select", "stack rm"];

/** The completions of the last word, which is the one under the cursor. */
export async function suggest(program: Command, words: readonly string[], stacks: StackNames): Promise<Suggestions> {
  const current = words.at(-1) ?? "";
  const position = walk(program, words.slice(0, -1));
  const joined = position.awaiting ? undefined : /^(--[^=]+)=/.exec(current);
  if (joined) position.awaiting = findOption(position.command, joined[1]);
  const found = await offers(position, current, stacks);
  if (typeof found === "string") return { kind: found, candidates: [] };
  const candidates = found
    .map((candidate) => ({ ...candidate, word: (joined?.[0] ?? "") + candidate.word }))
    .filter(({ word }) => word.startsWith(current) && PLAIN_WORD.test(word));
  return { kind: "words", candidates };
}

function walk(program: Command, words: readonly string[]): Position {
  const position: Position = { command: program, operands: 0 };
  for (const word of words) {
    const { command, awaiting } = position;
    if (awaiting) {
      // Bash splits `--stack=dev` in three.
      if (word === "=") continue;
      if (awaiting.long === "--cwd") position.folder = word;
      position.awaiting = undefined;
    } else if (word.startsWith("-")) {
      const option = findOption(command, word);
      if (option?.required) position.awaiting = option;
    } else if (word !== "help" || command !== program) {
      const below = command.commands.find((other) => other.name() === word || other.aliases().includes(word));
      if (below && position.operands === 0) position.command = below;
      else position.operands++;
    }
  }
  return position;
}

async function offers(at: Position, current: string, stacks: StackNames): Promise<Candidate[] | "files" | "folders"> {
  const { command, awaiting, operands } = at;
  if (!awaiting && current.startsWith("-")) {
    return optionsOf(command).flatMap(({ long, description }) => (long ? [{ word: long, summary: description }] : []));
  }
  if (!awaiting && operands === 0 && command.commands.length > 0) {
    const visible = command.createHelp().visibleCommands(command);
    return visible.map((below) => ({ word: below.name(), summary: below.summary() || below.description() }));
  }
  const operand = command.registeredArguments[operands];
  const placeholder = awaiting ? /<(\w+)/.exec(awaiting.flags)?.[1] : operand?.name();
  if (placeholder === "file" || placeholder === "files" || placeholder === "module") return "files";
  if (placeholder === "folder") return "folders";
  const namesStack = awaiting
    ? awaiting.long === "--stack" || placeholder === "stack"
    : operand && STACK_OPERANDS.includes(`${command.parent?.name()} ${command.name()}`);
  const choices = namesStack ? await stacks(at.folder) : (awaiting ?? operand)?.argChoices;
  return (choices ?? []).map((word) => ({ word }));
}

/** A command's own options, and those of the commands above it. */
function optionsOf(command: Command): Option[] {
  const help = Object.assign(command.createHelp(), { showGlobalOptions: true });
  return [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
}

function findOption(command: Command, flag: string | undefined): Option | undefined {
  return optionsOf(command).find(({ long, short }) => flag === long || flag === short);
}
