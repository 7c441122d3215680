// A generated SDK describes its package once, and then names it by a reference in each request.
import { createHash } from "node:crypto";
import { PlinthError } from "../../../model/diagnostic.ts";
import type { PackageChoice } from "../../../model/goal.ts";
import type { RegisterPackageRequest } from "../gen/monitor.ts";
import { decodeChecksums, withoutEmpty } from "./options.ts";
import { unsupported } from "./unsupported.ts";

// A plugin keeps a reference for as long as it lives, which may be longer than the monitor that gave it out. A reference
// is a hash of what it stands for, so all runs can share the table.
const choices = new Map<string, PackageChoice>();

export function registerPackage(request: RegisterPackageRequest): string {
  const { name, version, downloadUrl, parameterization } = request;
  if (request.extension) throw unsupported("extension");
  const choice = withoutEmpty<PackageChoice>({
    version: (parameterization ? parameterization.version : version) || undefined,
    pluginDownloadURL: downloadUrl || undefined,
    pluginChecksums: decodeChecksums(request.checksums),
    parameterization: parameterization && {
      plugin: name,
      pluginVersion: version,
      value: Buffer.from(parameterization.value).toString("base64"),
    },
  });
  const reference = createHash("sha256").update(JSON.stringify(choice)).digest("hex");
  choices.set(reference, choice);
  return reference;
}

/** The build that a request asks for. */
export function packageChoiceOf(request: {
  readonly packageRef: string;
  readonly version: string;
  readonly pluginDownloadUrl: string;
  readonly pluginChecksums: ReadonlyMap<string, Uint8Array>;
}): PackageChoice {
  const { packageRef } = request;
  if (!packageRef) {
    return withoutEmpty({
      version: request.version || undefined,
      pluginDownloadURL: request.pluginDownloadUrl || undefined,
      pluginChecksums: decodeChecksums(request.pluginChecksums),
    });
  }
  const choice = choices.get(packageRef);
  if (!choice) throw new PlinthError(`the package reference ${JSON.stringify(packageRef)} was never registered`);
  return choice;
}
