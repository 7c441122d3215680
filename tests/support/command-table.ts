// The real command table, for checking command lines without running them.
import type { Command } from "commander";
import { buildProgram } from "../../src/cli/program.ts";
import { Session } from "../../src/cli/session.ts";

const withDescendants = (command: Command): Command[] => [command, ...command.commands.flatMap(withDescendants)];

// Without `begin`, which would look for the folder that `--cwd` names and start the log of `--verbose`.
const session = Object.assign(new Session(process), { begin() {} });

/** The program, and then every command under it. */
export const allCommands = async () => withDescendants(await buildProgram(session, () => true));

export const pathOf = (command: Command): string =>
  (command.parent ? `${pathOf(command.parent)} ` : "") + command.name();

const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'|;&<>()#])+/g;
const CALL = new RegExp(
  `(?<=(?:^|[|;&(]|\\b(?:npx|exec|if|then|do)|\\w=\\S* )\\s*)plinth((?: +${WORD.source})*)`,
  "gm",
);

/** The arguments of each call of `plinth` in a shell script. */
export const plinthCalls = (script: string) =>
  [...script.replaceAll("\\\n", " ").matchAll(CALL)].map(([, words]) =>
    (words!.match(WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2")),
  );

/** The command that the arguments would run, or the reason why they are refused. */
export async function parseCall(args: string[]) {
  const commands = await allCommands();
  let chosen: string | undefined;
  for (const command of commands) {
    command.configureOutput({ writeOut() {}, writeErr() {} });
    if (command.commands.length > 0) continue;
    command.action(() => {
      chosen = pathOf(command);
    });
  }
  try {
    await commands[0]!.parseAsync(args, { from: "user" });
    return { command: chosen };
  } catch (error) {
    const { code, message } = error as { code?: string; message: string };
    return code?.startsWith("commander.help") ? {} : { refusal: { code, message } };
  }
}
