import { mkdir, readFile, rename } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { writeAtomically } from "../../host/files.ts";
import { findFile } from "../../host/typescript/resolve.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import type { ProjectSettings } from "../../project/project-file.ts";
import { writeValue } from "../../stack/config.ts";
import { findStack } from "../../stack/selection.ts";
import { mayHoldObject } from "../../stack/stored-resources.ts";
import type { Workspace } from "../../stack/workspace.ts";
import type { TerraformImport, TerraformImportOptions } from "../options.ts";
import { adoptAll } from "./adoption.ts";
import { link } from "./links.ts";
import { providePackages } from "./packages.ts";
import { writeProgram } from "./program.ts";
import { toRecords } from "./records.ts";
import { readStateText } from "./state-text.ts";
import { readStoredObjects } from "./stored-objects.ts";

export async function importFromTerraform(
  workspace: Workspace,
  { file, stack, force = false, lockTimeoutMs }: TerraformImportOptions & { readonly file: string },
): Promise<TerraformImport> {
  const { project, notify } = workspace.context;

  const { objects, outputs } = readStoredObjects(await readStateText(file), file);
  if (objects.length === 0) throw new PlinthError("the state holds no resources", { source: { file } });
  const target = await programFile(project, force);
  const storage = await findStack(workspace, stack);

  await storage.write("stack import", { lockTimeoutMs }, async (writer) => {
    // Not even with `force`: they would go on existing, with nothing to track them.
    if (writer.state.records.some(mayHoldObject)) {
      throw new PlinthError(`the stack ${storage.name} already has resources`, {
        hint: "Import into a new one: plinth stack init NAME",
      });
    }
    const packages = await providePackages(workspace, objects, file);
    const imported = link(await adoptAll(storage, packages, objects, force), outputs);
    const prefix = `${project.name}:`;
    const taken = [...((await storage.file())?.entries.keys() ?? [])].filter((key) => key.startsWith(prefix));
    const program = writeProgram(
      imported,
      taken.map((key) => key.slice(prefix.length)),
    );
    for (const [key, value] of program.secrets) {
      await storage.editFile((config) => writeValue(storage, config, { key: prefix + key, path: [] }, value));
    }
    // The program comes first: a state without one would be previewed as all deletes.
    if (target.inUse) {
      const kept = `${target.path}.${Date.now()}.bak`;
      await rename(target.path, kept);
      notify({ severity: "info", message: `kept the old program as ${relative(project.directory, kept)}` });
    }
    await mkdir(dirname(target.path), { recursive: true });
    await writeAtomically(target.path, program.text);
    const records = toRecords(imported, storage.name, project.name);
    const secrets = writer.state.secrets ?? (await storage.configKeySettings());
    await writer.commit(records, { kind: "stack-import", result: "succeeded" }, secrets);
  });
  const backend = (await workspace.backend()).url;
  return { stack: storage.name, program: target.path, wroteProgram: true, backend, resources: objects.length };
}

async function programFile(project: ProjectSettings, force: boolean): Promise<{ path: string; inUse: boolean }> {
  if (!project.file || project.runtime.name !== "plinth") {
    throw new PlinthError(
      "a program is written from a Terraform state only for a project folder with `runtime: plinth`",
    );
  }
  const main = resolve(project.directory, project.main ?? ".");
  const existing = findFile(main === project.directory ? `${main}/` : main);
  if (!existing) return { path: /\.[cm]?[jt]s$/.test(main) ? main : join(main, "index.ts"), inUse: false };
  const inUse = (await readFile(existing, "utf8")).trim() !== "";
  if (inUse && !force) {
    throw new PlinthError("the project has a program, and the import writes one", {
      source: { file: existing },
      hint: "Nothing was changed. Move it away, or use --force, which keeps it under another name.",
    });
  }
  return { path: existing, inUse };
}
