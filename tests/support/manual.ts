import { chmodSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { plinthBin, repository, type TestProject } from "./cli.ts";

/** The `sh` blocks of a page of the manual. */
export const shellBlocks = (page: string) =>
  readFileSync(join(repository, "docs", page), "utf8").match(/(?<=^```sh\n)[\s\S]*?(?=^```)/gm) ?? [];

/** Puts `plinth`, and other commands given as shell scripts, on the project's PATH. */
export function putOnPath(project: TestProject, others: Record<string, string> = {}) {
  const bin = join(project.root, "bin");
  mkdirSync(bin);
  for (const [name, body] of Object.entries({ plinth: `exec "${process.execPath}" "${plinthBin}" "$@"`, ...others })) {
    writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`);
    chmodSync(join(bin, name), 0o755);
  }
  project.env.PATH = bin + delimiter + project.env.PATH;
}
