import { join } from "node:path";
import { isPlinthError, messageOf, PlinthError } from "../../model/diagnostic.ts";
import type { ProviderPackage } from "../../model/provider.ts";
import type { ProjectContext } from "../../project/context.ts";
import type { TerraformEntry } from "../../project/package-entry.ts";
import { newestFirst } from "../../protocols/terraform/constraint.ts";
import { formatAddress, parseAddress } from "../../protocols/terraform/provider-source.ts";
import { terraformPackage } from "../../providers/terraform/index.ts";
import type { PackageKind } from "../kinds.ts";
import { installExact, installPinned, installUnpinned, type ReadyProvider } from "./pins.ts";
import type { InstallContext } from "./sources.ts";

/** The project file and the lock choose the version. One that a program sends is its SDK's, and means nothing here. */
export const terraformPackages: PackageKind<TerraformEntry> = {
  async resolve(entry, _choice, context) {
    return packageOfInstalled(entry, await installListed(entry, context), context);
  },

  async restore({ name, source, version }, entry, context) {
    if (source === undefined || version === undefined)
      throw new PlinthError(`the state does not say which Terraform provider serves the package "${name}"`);
    const listed = entry && formatAddress(parseAddress(entry.address)) === source ? entry : undefined;
    const ready = await installExact(source, version, installContext(context)).catch(async (error: unknown) => {
      // A later version can read what an earlier one stored.
      const later = listed && isPlinthError(error) ? await installListed(listed, context) : undefined;
      if (!later || newestFirst([version, later.version])[0] === version) throw error;
      const message = `${source} ${version} is not available, so ${later.version} serves what it made`;
      context.notify({ severity: "warning", message, detail: messageOf(error) });
      return later;
    });
    return packageOfInstalled({ name, tokens: entry?.tokens }, ready, context);
  },
};

function installListed(entry: TerraformEntry, context: ProjectContext): Promise<ReadyProvider> {
  const place = installContext(context);
  return context.project.file ? installPinned(entry, place, "run") : installUnpinned(entry, place);
}

export function installContext({ project, environment, notify, signal }: ProjectContext): InstallContext {
  return { directory: project.directory, environment, notify, signal };
}

export function packageOfInstalled(
  { name, tokens }: Pick<TerraformEntry, "name" | "tokens">,
  { source: address, version, executable }: ReadyProvider,
  { project: { directory }, environment, home, notify }: ProjectContext,
): ProviderPackage {
  const cacheDirectory = join(home, "schemas");
  return terraformPackage({
    name,
    address,
    version,
    executable,
    tokens,
    directory,
    environment,
    cacheDirectory,
    notify,
  });
}
