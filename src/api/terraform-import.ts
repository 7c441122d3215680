import { resolve } from "node:path";
import { PlinthError } from "../model/diagnostic.ts";
import type { LockOptions, ProjectOptions } from "./options.ts";
import { Workspace } from "./workspace.ts";

export interface TerraformImportOptions extends ProjectOptions, LockOptions {
  /** A state file of Terraform's or OpenTofu's, relative to `cwd`. */
  readonly file: string;
  /** By default the selected one. It must have no resources. */
  readonly stack?: string;
  /** Keep an existing program under another name, and let an aliased provider go without settings. */
  readonly force?: boolean;
}

export interface TerraformImport {
  readonly stack: string;
  /** The path of the program that was written. */
  readonly program: string;
  readonly resources: number;
}

/** Adopts the resources of a state file, adds the providers that they need, and writes a program that declares them. */
export async function importTerraformState(options: TerraformImportOptions): Promise<TerraformImport> {
  const { file, stack, force, lockTimeoutMs, ...host } = options;
  if (typeof file !== "string") throw new PlinthError("`file` must name the state file to import");
  const workspace = await Workspace.open(host);
  try {
    const { importFromTerraform } = await import("./from-terraform/index.ts");
    return await importFromTerraform(workspace, { file: resolve(host.cwd ?? ".", file), stack, force, lockTimeoutMs });
  } finally {
    await workspace.close();
  }
}
