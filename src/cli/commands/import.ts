import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import type { ImportSpec } from "../../api/index.ts";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";
import { action, withExamples } from "../define.ts";
import { printableLines } from "../display/text.ts";
import { readInput } from "../input.ts";
import { type ApplyFlags, addApplyFlags } from "../run-flags.ts";
import { applyOperation } from "../runs.ts";
import type { Session } from "../session.ts";

interface Flags extends ApplyFlags {
  readonly parent?: string;
  readonly provider?: string;
  readonly protect: boolean;
  readonly out?: string;
  readonly file?: string;
  readonly generateCode: boolean;
  readonly runProgram?: boolean;
}

type Operands = [type?: string, name?: string, id?: string];

export function define(command: Command, session: Session): void {
  addApplyFlags(command, "--skip-preview")
    .argument("[type]", "the resource's type")
    .argument("[name]", "the name that it will have in the program")
    .argument("[id]", "its provider's ID for it")
    .option("--parent <resource>", "its parent, by URN or name")
    .option("--provider <resource>", "its provider, by URN or name; by default the one that it inherits")
    .option("--no-protect", "do not protect it from deletion")
    .addOption(
      new Option("-f, --file <file>", "import the resources that this JSON file lists, in Pulumi's format").conflicts([
        "parent",
        "provider",
      ]),
    )
    .option("--no-run-program", "take parents and providers from the state, not from the program")
    .option("--no-generate-code", "print no code")
    .option("-o, --out <file>", "write the code to this new file");
  withExamples(command, ["plinth import local:index:File notes notes.txt", "plinth import --file resources.json"]);

  action<Flags, Operands>(command, async (flags, ...operands) => {
    const resources = await specsOf(session, flags, operands);
    const { code } = await applyOperation(session, "import", flags, (stack, options) =>
      stack.import({ ...options, resources, runProgram: flags.runProgram }),
    );
    if (!flags.generateCode) return;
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

async function specsOf(session: Session, flags: Flags, [type, name, id]: Operands): Promise<ImportSpec[]> {
  const { file, parent, provider, protect } = flags;
  if (file === undefined && type !== undefined && name !== undefined && id !== undefined)
    return [{ type, name, id, parent, provider, protect }];
  if (file === undefined || type !== undefined) {
    throw new PlinthError("give either a type, a name and an ID, or --file", {
      hint: "For examples, run: plinth import --help",
    });
  }
  const { parseImportFile } = await import("../import-file.ts");
  const specs = parseImportFile(await readInput(session, file), resolve(session.cwd, file));
  return specs.map((spec) => (spec.component ? spec : { ...spec, protect }));
}
