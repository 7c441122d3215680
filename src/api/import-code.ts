import type { ImportSpec } from "../engine/operations/options.ts";
import { importCode } from "../importers/code/declarations.ts";
import type { StepView } from "../model/events.ts";
import { findClasses } from "../packages/bindings/find-class.ts";
import type { ProjectSettings } from "../project/project-file.ts";
import { storedResources } from "../stack/stored-resources.ts";
import type { ResourceRecord } from "../state/record.ts";

/** The declarations of what an import has added to the state, and of what an interrupted attempt at it had added. */
export async function codeForImport(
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
