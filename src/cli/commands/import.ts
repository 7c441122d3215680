import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { Command } from "commander";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";
import { action, withExamples } from "../define.ts";
import { printableLines } from "../display/text.ts";
import { type ApplyFlags, addApplyFlags } from "../run-flags.ts";
import { applyOperation } from "../runs.ts";
import type { Session } from "../session.ts";

interface Flags extends ApplyFlags {
  readonly parent?: string;
  readonly provider?: string;
  readonly protect: boolean;
  readonly out?: string;
}

export function define(command: Command, session: Session): void {
  addApplyFlags(command, "--skip-preview")
    .argument("<type>", "the resource's type")
    .argument("<name>", "the name that it will have in the program")
    .argument("<id>", "its provider's ID for it")
    .option("--parent <resource>", "its parent, by URN or name")
    .option("--provider <resource>", "its provider, by URN or name; by default the one that it inherits")
    .option("--no-protect", "do not protect it from deletion")
    .option("-o, --out <file>", "write the code to this new file");
  withExamples(command, ["plinth import local:index:File notes notes.txt"]);

  action<Flags, [string, string, string]>(command, async (flags, type, name, id) => {
    const { parent, provider, protect } = flags;
    const { code } = await applyOperation(session, "import", flags, (stack, options) =>
      stack.import({ ...options, resources: [{ type, name, id, parent, provider, protect }] }),
    );
    const channel = flags.json ? session.err : session.out;
    const printCode = (): void => channel.lines(["", "Add this to the program:", "", ...printableLines(code)]);
    if (flags.out === undefined) return printCode();
    try {
      await writeFile(resolve(session.cwd, flags.out), code, { flag: "wx" });
    } catch (error) {
      // The import is done and cannot be run again, so its code must not be lost.
      printCode();
      throw new PlinthError(`cannot write ${flags.out}: ${messageOf(error)}`);
    }
    session.notice({ severity: "info", message: `Add the code in ${flags.out} to the program.` });
  });
}
