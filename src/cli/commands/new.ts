import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Command } from "commander";
import { hasConfigurationFiles, nameForFolder } from "../../api/installation.ts";
import { isPlinthError, PlinthError } from "../../model/diagnostic.ts";
import { action, type StackFlag, withExamples } from "../define.ts";
import { tableLines } from "../display/table.ts";
import { printable } from "../display/text.ts";
import type { Session } from "../session.ts";
import { DEFAULT_TEMPLATE, listTemplates, templateFiles } from "../templates.ts";

interface Flags extends StackFlag {
  readonly yes?: boolean;
  readonly name?: string;
  readonly force?: boolean;
  readonly listTemplates?: boolean;
}

/** A folder may well have these already, and its own serve as well as the template's. */
const KEPT = new Set(["package.json", "tsconfig.json", ".gitignore", "README.md"]);
const OTHER_PROJECT_FILES = ["plinth.yml", "Pulumi.yaml", "Pulumi.yml"];

export function define(command: Command, session: Session): void {
  command
    .argument("[template]", "what to start from", DEFAULT_TEMPLATE)
    .option("-y, --yes", "take the defaults without asking")
    .option("-n, --name <name>", "the project's name; by default the folder's")
    .option("-s, --stack <name>", "make this stack; by default one is made on first use")
    .option("-f, --force", "overwrite the program and the project file")
    .option("-l, --list-templates", "list the templates");
  withExamples(command, ["plinth new --yes", "plinth new --list-templates"]);

  action<Flags, [string]>(command, async (flags, template) => {
    if (flags.listTemplates) {
      const rows = listTemplates().map(({ name, description }) => [name, description]);
      return session.out.lines(tableLines(["TEMPLATE", "DESCRIPTION"], rows, session.out.paint));
    }
    const present = (path: string): boolean => existsSync(join(session.cwd, path));
    // A sample would become part of the configuration that is there.
    const hasOwnProgram = template === "terraform" && hasConfigurationFiles(session.cwd);
    const files = templateFiles(template).filter(({ path }) =>
      hasOwnProgram ? path === "plinth.yaml" : !(KEPT.has(path) && present(path)),
    );
    const overwritten = flags.force ? [] : files.map(({ path }) => path);
    const inTheWay = [...overwritten, ...OTHER_PROJECT_FILES].filter(present);
    if (inTheWay.length > 0) {
      throw new PlinthError(`this folder already has ${inTheWay.join(" and ")}`, {
        hint: "Nothing was changed. Start the project in another folder, or move what is in the way.",
      });
    }

    const name = await chooseName(session, flags);
    for (const { path, render } of files) {
      await mkdir(dirname(join(session.cwd, path)), { recursive: true });
      await writeFile(join(session.cwd, path), render(name), { flag: flags.force ? "w" : "wx" });
    }
    if (flags.stack !== undefined) await (await session.openProject()).selectStack(flags.stack, { create: true });
    if (files.some(({ path }) => path === "plinth.lock")) await installTemplatePackages(session);
    const made = printable(`Created project ${name}: ${files.map(({ path }) => path).join(", ")}`);
    const plinth = session.environment.npm_command === "exec" ? "npx plinth" : "plinth";
    session.out.lines([made, `To deploy it, run: ${plinth} up`]);
  });
}

/** So that the editor has its types at once. A failure is only a warning, since every run installs packages too. */
async function installTemplatePackages(session: Session): Promise<void> {
  const { installPackages } = await import("../../api/index.ts");
  try {
    await installPackages(session.projectOptions);
  } catch (error) {
    if (!isPlinthError(error)) throw error;
    for (const diagnostic of error.diagnostics) session.notice({ ...diagnostic, severity: "warning" });
    const message = "the project's packages are not installed yet";
    session.notice({ severity: "warning", message, hint: "To try again, run: plinth install" });
  }
}

async function chooseName(session: Session, flags: Flags): Promise<string> {
  const suggested = nameForFolder(basename(session.cwd));
  const asks = flags.name === undefined && !flags.yes && session.interactive;
  const answer = asks ? (await session.require({ text: `Project name (${suggested}):` })).trim() : "";
  const name = flags.name ?? (answer || suggested);
  if (/^(?!\.+$)[\w.-]{1,100}$/.test(name)) return name;
  throw new PlinthError(`${JSON.stringify(name)} cannot be a project's name`, {
    hint: "Use at most 100 letters, digits, hyphens, underscores and dots.",
  });
}
