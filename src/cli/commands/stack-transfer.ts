import { open } from "node:fs/promises";
import { relative, resolve } from "node:path";
import { type Command, Option } from "commander";
import type { Stack, TerraformImportOptions } from "../../api/index.ts";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";
import { plural } from "../../util/text.ts";
import { action, positiveInteger, type StackFlag, showSecretsOption, subcommand } from "../define.ts";
import { safeJson } from "../display/json-text.ts";
import { readInput } from "../input.ts";
import type { Session } from "../session.ts";

interface ExportFlags extends StackFlag {
  readonly file?: string;
  readonly version?: number;
  readonly showSecrets?: boolean;
  readonly format?: "pulumi" | "tfstate";
}

export function defineExport(stack: Command, session: Session): void {
  const command = subcommand(stack, "export", "print the state, for Plinth, Pulumi or Terraform", [
    "plinth stack export --file state.json",
    "plinth stack export | pulumi stack import",
    "plinth stack export --format tfstate --show-secrets | tofu state push -",
  ])
    .addOption(
      new Option("--format <format>", "Pulumi's deployment format (the default), or a Terraform state").choices([
        "pulumi",
        "tfstate",
      ]),
    )
    .option("--file <file>", "write it to this file")
    .option("--version <number>", "an earlier state, from `stack history`", positiveInteger)
    .addOption(showSecretsOption());

  action<ExportFlags>(command, async ({ stack: name, file, version, showSecrets, format }) => {
    const deployment = await (await session.openStack(name)).export({ version, showSecrets, format });
    const text = `${safeJson(deployment.trimEnd())}\n`;
    if (file === undefined || file === "-") return session.out.write(text);
    try {
      await writePrivately(resolve(session.cwd, file), text);
    } catch (error) {
      throw new PlinthError(`cannot write ${file}: ${messageOf(error)}`);
    }
  });
}

interface ImportFlags extends StackFlag {
  readonly file?: string;
  readonly fromTerraform?: string | true;
  readonly fromPulumi?: string;
  readonly all?: boolean;
  readonly force?: boolean;
}

export function defineImport(stack: Command, session: Session): void {
  const command = subcommand(stack, "import", "replace the state with an export of Plinth's or Pulumi's", [
    "plinth stack import --file state.json",
    "pulumi stack export | plinth stack import",
    "plinth stack import --from-pulumi s3://my-bucket --all",
    "plinth stack import --from-terraform",
    "plinth stack import --from-terraform terraform.tfstate",
  ])
    .option("--file <file>", "read it from this file, not from standard input")
    .addOption(
      new Option(
        "--from-terraform [file]",
        "adopt a Terraform or OpenTofu state; outside a Terraform project, write its program too",
      ).conflicts("file"),
    )
    .addOption(
      new Option("--from-pulumi <url>", "read it from Pulumi's own file:// or s3:// backend").conflicts([
        "file",
        "fromTerraform",
      ]),
    )
    .option("--all", "with --from-pulumi, every stack of the project")
    .option(
      "-f, --force",
      "even if it is from another stack or project, the state is damaged, or a program or state is in the way",
    );

  action<ImportFlags>(command, async ({ stack: name, file, fromTerraform, fromPulumi, all, force }) => {
    if (all && fromPulumi === undefined) throw new PlinthError("--all needs --from-pulumi");
    if (fromTerraform !== undefined)
      return importTerraform(session, { file: fromTerraform === true ? undefined : fromTerraform, stack: name, force });
    const project = await session.openProject();
    if (fromPulumi !== undefined) {
      for (const stack of await project.importFromPulumi(fromPulumi, { stack: name, all, force }))
        await sayImported(session, stack);
      return session.say("Pulumi's state was left as it is. From now on, deploy each stack with one tool only.");
    }
    if (file === undefined && session.stdin.isTTY) {
      throw new PlinthError("there is nothing to import", { hint: "Pipe an export in, or name one with --file." });
    }
    await sayImported(session, await project.importStack(name, await readInput(session, file), { force }));
  });
}

async function sayImported(session: Session, stack: Stack): Promise<void> {
  session.say(`Imported ${plural((await stack.resources()).length, "resource")} into stack ${stack.name}.`);
}

async function importTerraform(session: Session, options: TerraformImportOptions): Promise<void> {
  const { importTerraformState } = await import("../../api/index.ts");
  const { stack, program, wroteProgram, backend, resources } = await importTerraformState({
    ...session.projectOptions,
    ...options,
  });
  const imported = `Imported ${plural(resources, "resource")} into stack ${stack}`;
  if (wroteProgram) {
    session.say(`${imported}, and wrote ${relative(session.cwd, program)}.`);
    session.say("A state has no loops, variables, provisioners or lifecycle rules, so the program has none either.");
    session.say(
      "If you have the .tf files, prefer to run them: use `plinth stack import --from-terraform` in their folder.",
    );
  } else {
    session.say(`${imported}. Its state is now in ${backend}.`);
    session.say("Terraform's state was left as it is. If it changes, Plinth stops until you choose between the two.");
  }
  session.say("Check it with: plinth preview");
}

/** In place, since the path may be a link or a pipe. A file that exists loses its wider mode first. */
async function writePrivately(path: string, text: string): Promise<void> {
  const file = await open(path, "w", 0o600);
  try {
    const stats = await file.stat();
    if (stats.isFile() && stats.uid === process.getuid?.()) await file.chmod(0o600);
    await file.writeFile(text);
  } finally {
    await file.close();
  }
}
