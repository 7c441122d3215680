import { resolve } from "node:path";
import type { TerraformImport, TerraformImportOptions } from "../importers/options.ts";
import { PlinthError } from "../model/diagnostic.ts";
import { Workspace } from "../stack/workspace.ts";

/** Adopts the resources of a state file, adds the providers that they need, and writes a program that declares them. */
export async function importTerraformState(options: TerraformImportOptions): Promise<TerraformImport> {
  const { file, stack, force, lockTimeoutMs, ...host } = options;
  if (typeof file !== "string") throw new PlinthError("`file` must name the state file to import");
  const workspace = await Workspace.open(host);
  try {
    const { importFromTerraform } = await import("../importers/terraform/index.ts");
    return await importFromTerraform(workspace, { file: resolve(host.cwd ?? ".", file), stack, force, lockTimeoutMs });
  } finally {
    await workspace.close();
  }
}
