import type { PackageChoice } from "../model/goal.ts";
import type { PackageIdentity, ProviderPackage } from "../model/provider.ts";
import { BUILTIN_TERRAFORM } from "../model/terraform.ts";
import type { ProjectContext } from "../project/context.ts";
import type { PackageEntry } from "../project/package-entry.ts";
import { programFolder } from "../runtimes/program-folder.ts";

/** Finds the packages of one kind, installing them if need be. */
export interface PackageKind<Entry extends PackageEntry> {
  resolve(entry: Entry, choice: PackageChoice, context: ProjectContext): Promise<ProviderPackage>;
  /** The package behind a stored provider. `entry` is set if the project still lists the name under this kind. */
  restore(identity: PackageIdentity, entry: Entry | undefined, context: ProjectContext): Promise<ProviderPackage>;
}

type PackageKinds = {
  readonly [Entry in PackageEntry as Entry["kind"]]: () => Promise<PackageKind<Entry>>;
};

/** Each is loaded on first use. A package that is neither listed nor built in goes to `pulumi`. */
export const PACKAGE_KINDS: PackageKinds = {
  module: async () => (await import("./module.ts")).modulePackages,
  pulumi: async () => (await import("./pulumi/kind.ts")).pulumiPackages,
  terraform: async () => (await import("./terraform/kind.ts")).terraformPackages,
  "terraform-module": async () => (await import("./terraform/modules/package.ts")).terraformModulePackages,
  yaml: async () => (await import("./yaml.ts")).yamlPackages,
};

export const BUILT_IN_PACKAGES: Readonly<Record<string, (context: ProjectContext) => Promise<ProviderPackage>>> = {
  local: async ({ project, environment }) =>
    (await import("../providers/local/package.ts")).localPackage({
      directory: await programFolder(project),
      environment,
    }),
  [BUILTIN_TERRAFORM]: async ({ project, environment }) =>
    (await import("../providers/terraform/native/builtin/package.ts")).builtinTerraformPackage({
      directory: await programFolder(project),
      environment,
    }),
  kubernetes: async ({ project, environment }) =>
    (await import("../providers/kubernetes/package.ts")).kubernetesPackage({
      directory: await programFolder(project),
      environment,
    }),
};
