import type { LockOptions, ProjectOptions } from "../stack/options.ts";

export interface ImportStackOptions extends LockOptions {
  /** Even if it is from another stack or project, or the present state is damaged. */
  readonly force?: boolean;
}

export interface PulumiImportOptions extends LockOptions {
  /** By default the selected one, or the only one that Pulumi has. */
  readonly stack?: string;
  /** Every stack of the project. Those that Plinth has a state for are skipped. */
  readonly all?: boolean;
  /** Even if Pulumi holds the stack's lock, or Plinth has a state for it. */
  readonly force?: boolean;
}

export interface TerraformImportOptions extends ProjectOptions, LockOptions {
  /** A state file of Terraform's or OpenTofu's, relative to `cwd`. A Terraform project needs none for its own backend. */
  readonly file?: string;
  /** By default the selected one. It must have no resources. */
  readonly stack?: string;
  /**
   * In a Terraform project, replace a state that has resources. In another, keep an existing program under another
   * name, and let an aliased provider go without settings.
   */
  readonly force?: boolean;
}

export interface TerraformImport {
  readonly stack: string;
  /** The path of the program that was written. In a Terraform project, the root module's folder, which is left as it is. */
  readonly program: string;
  readonly wroteProgram: boolean;
  /** The URL of the backend that holds Plinth's state, without its password. */
  readonly backend: string;
  readonly resources: number;
}
