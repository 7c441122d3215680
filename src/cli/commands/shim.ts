import { existsSync } from "node:fs";
import { chmod, mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Command } from "commander";
import { PACKAGE_ROOT } from "../../api/installation.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import { shellWord } from "../../util/shell.ts";
import { action, withExamples } from "../define.ts";
import type { Session } from "../session.ts";

const HEADER = "#!/bin/sh\n# Plinth, standing in for the pulumi command. Written by `plinth shim`.\n";

export function define(command: Command, session: Session): void {
  withExamples(command.argument("<folder>", "the command goes in its bin/"), ["plinth shim ~/.plinth/shim"]);
  action<object, [string]>(command, async (_, folder) => {
    const path = join(resolve(session.cwd, folder), "bin", "pulumi");
    if (existsSync(path) && (await readFile(path)).indexOf(HEADER) !== 0) {
      throw new PlinthError(`${path} exists, and \`plinth shim\` did not write it`, { hint: "Choose another folder." });
    }
    const words = [process.execPath, join(PACKAGE_ROOT, "dist", "bin", "shim.js")].map(shellWord);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, `${HEADER}exec ${words.join(" ")} "$@"\n`);
    await chmod(path, 0o755);
    session.say(`Wrote ${path}. To use it, run: export PATH=${shellWord(dirname(path))}:"$PATH"`);
  });
}
