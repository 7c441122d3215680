import type { BindingLanguage } from "../project/lock-file.ts";
import type { PackageEntry } from "../project/package-entry.ts";

export interface InstalledPackage {
  readonly name: string;
  readonly kind: PackageEntry["kind"] | "builtin";
  /** An address or a path. */
  readonly source?: string;
  readonly version?: string;
  /** The version that was pinned before, if that has changed. */
  readonly previousVersion?: string;
  /** `module` is what a program imports; `folder` is relative to the project. */
  readonly bindings: readonly {
    readonly language: BindingLanguage;
    readonly module: string;
    readonly folder: string;
  }[];
}

export interface LocalPlugin {
  readonly kind: "terraform" | "pulumi";
  /** A Terraform provider's address, or a Pulumi plugin's name. */
  readonly name: string;
  readonly version: string;
  /** `installed`: Plinth put it there. `cache`: Terraform's or Pulumi's own. */
  readonly origin: "installed" | "mirror" | "cache";
  readonly path: string;
}
