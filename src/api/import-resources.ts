// What `plinth import` does.
import type { ImportSpec } from "../engine/operations/options.ts";
import { importCode } from "../importers/code/declarations.ts";
import { PlinthError } from "../model/diagnostic.ts";
import type { StepView } from "../model/events.ts";
import { findClasses } from "../packages/bindings/find-class.ts";
import type { ProjectSettings } from "../project/project-file.ts";
import { isTerraformProject } from "../project/terraform-folder.ts";
import { checkOptions } from "../stack/check-options.ts";
import { operate } from "../stack/operation.ts";
import type { ImportOptions } from "../stack/options.ts";
import type { ImportResult } from "../stack/results.ts";
import type { StackStorage } from "../stack/storage.ts";
import { storedProgram } from "../stack/stored-program.ts";
import { storedResources } from "../stack/stored-resources.ts";
import { launchProgram } from "../stack/tasks.ts";
import type { ResourceRecord } from "../state/record.ts";

const IMPORT_SPEC = [
  "type",
  "name",
  "id",
  "component",
  "parent",
  "provider",
  "protect",
  "version",
  "pluginDownloadURL",
];
const IMPORT_BLOCK = 'Add one with `to = ADDRESS` and `id = "ID"`, and run: plinth up';

export async function importResources(storage: StackStorage, options: ImportOptions): Promise<ImportResult> {
  if (!Array.isArray(options.resources) || options.resources.length === 0)
    throw new PlinthError("`resources` must list what to import");
  for (const spec of options.resources) checkOptions(spec, IMPORT_SPEC);
  if (isTerraformProject(storage.project))
    throw new PlinthError("a Terraform configuration imports with `import` blocks", { hint: IMPORT_BLOCK });
  const resources = options.resources.map((spec) => ({ ...spec, protect: spec.protect ?? !spec.component }));
  const program =
    options.runProgram === false ? storedProgram(storage, resources) : await launchProgram(storage, options);
  const task = { operation: "import", program, resources } as const;
  const { result, run } = await operate(storage, task, options);
  return { ...result, code: await codeForImport(storage.project, resources, result.steps, run.records) };
}

/** The declarations of what an import has added to the state, and of what an interrupted attempt at it had added. */
async function codeForImport(
  project: ProjectSettings,
  specs: readonly ImportSpec[],
  steps: readonly StepView[],
  records: readonly ResourceRecord[],
): Promise<string> {
  const identity = ({ type, name, id }: Pick<ImportSpec, "type" | "name" | "id">): string =>
    JSON.stringify([type, name, id]);
  const listed = new Set(specs.map(identity));
  const urns = new Set(steps.flatMap(({ op, urn }) => (op === "import" ? [urn] : [])));
  const imported = storedResources(records).filter(
    (resource) => !resource.superseded && (urns.has(resource.urn) || listed.has(identity(resource))),
  );
  const types = imported.flatMap(({ kind, type }) => (kind === "custom" ? [type] : []));
  return importCode(imported, project.runtime.name, await findClasses(project, types));
}
