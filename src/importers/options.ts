import type { LockOptions, ProjectOptions } from "../stack/options.ts";

export interface ImportStackOptions extends LockOptions {
  /** Even if it is from another stack or project, or the present state is damaged. */
  readonly force?: boolean;
}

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
