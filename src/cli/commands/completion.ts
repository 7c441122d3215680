import { resolve } from "node:path";
import type { Command } from "commander";
import { SCRIPTS } from "../completion/scripts.ts";
import { suggest } from "../completion/suggest.ts";
import { action, subcommand, withExamples } from "../define.ts";
import { buildProgram } from "../program.ts";
import type { Session } from "../session.ts";

export function define(completion: Command, session: Session): void {
  withExamples(
    completion,
    Object.values(SCRIPTS).map(({ setUp }) => setUp),
  );
  for (const [shell, { setUp, text }] of Object.entries(SCRIPTS)) {
    action(subcommand(completion, shell, `print the script for ${shell}`, [setUp]), () => session.out.write(text));
  }

  const asked = completion.command("suggest [words...]", { hidden: true }).description("What the scripts ask on Tab.");
  action<object, [string[]]>(withExamples(asked, ["plinth completion suggest -- stack gr"]), async (_, words) => {
    const program = await buildProgram(session, (names) => names.some((name) => words.includes(name)));
    const { kind, candidates } = await suggest(program, words, (folder) => stackNames(session, folder));
    session.out.lines([kind, ...candidates.map(({ word, summary }) => (summary ? `${word}\t${summary}` : word))]);
  });
}

/** Tab asks no question and prints no error: outside a project there are just no stacks. */
async function stackNames({ cwd, environment }: Session, folder = "."): Promise<string[]> {
  try {
    const { Project } = await import("../../api/index.ts");
    const project = await Project.open({ cwd: resolve(cwd, folder), environment });
    return (await project.listStacks()).map(({ name }) => name);
  } catch {
    return [];
  }
}
