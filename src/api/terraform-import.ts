import { resolve } from "node:path";
import type { TerraformImport, TerraformImportOptions } from "../importers/options.ts";
import { PlinthError } from "../model/diagnostic.ts";
import { isTerraformProject } from "../project/terraform-folder.ts";
import { Workspace } from "../stack/workspace.ts";

/**
 * Adopts the resources of a Terraform state. In a Terraform project, the configuration stays the program. In another,
 * this adds the providers that they need and writes a program that declares them.
 */
export async function importTerraformState(options: TerraformImportOptions): Promise<TerraformImport> {
  const { file, stack, force, lockTimeoutMs, ...host } = options;
  const path = typeof file === "string" ? resolve(host.cwd ?? ".", file) : undefined;
  const workspace = await Workspace.open(host);
  try {
    if (isTerraformProject(workspace.context.project) && (file === undefined || path)) {
      const { adoptInPlace } = await import("../importers/terraform/adopt-in-place.ts");
      return await adoptInPlace(workspace, { file: path, stack, force, lockTimeoutMs });
    }
    if (!path) throw new PlinthError("`file` must name the state file to import, since this is no Terraform project");
    const { importFromTerraform } = await import("../importers/terraform/index.ts");
    return await importFromTerraform(workspace, { file: path, stack, force, lockTimeoutMs });
  } finally {
    await workspace.close();
  }
}
