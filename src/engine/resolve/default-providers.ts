import { PlinthError } from "../../model/diagnostic.ts";
import type { Goal, PackageChoice } from "../../model/goal.ts";
import type { RunInfo } from "../../model/monitor.ts";
import { reveal } from "../../model/secrecy.ts";
import { providerType } from "../../model/urn.ts";
import type { Value, ValueMap } from "../../model/value.ts";

type Config = RunInfo["config"];

/** The package of the engine's own resources, such as stack references. It has no config, and cannot be disabled. */
export const ENGINE_PACKAGE = "pulumi";
const DISABLE_KEY = "pulumi:disable-default-providers";

export function choiceOf({
  version,
  pluginDownloadURL,
  pluginChecksums,
  parameterization,
}: PackageChoice): PackageChoice {
  return {
    version: version?.replace(/^v(?=\d)/, "") || undefined,
    pluginDownloadURL: pluginDownloadURL || undefined,
    pluginChecksums,
    parameterization,
  };
}

/** Named as Pulumi names it, so that a state from there keeps its providers. */
export function defaultProviderName(choice: PackageChoice): string {
  const { version, pluginDownloadURL } = choiceOf(choice);
  const url = pluginDownloadURL
    ?.split("/")
    .filter(Boolean)
    .join("/")
    .replace(/[^\w./-]/g, "_");
  const numbers = version?.replace("-", "_").replace(/[.+]/g, "_");
  return ["default", numbers, url].filter(Boolean).join("_");
}

export function defaultProviderConfig(config: Config, packageName: string): ValueMap {
  if (packageName === ENGINE_PACKAGE) return {};
  const prefix = `${packageName}:`;
  const own = [...config].filter(([key]) => key.startsWith(prefix));
  return Object.fromEntries(own.map(([key, value]) => [key.slice(prefix.length).replace(/^config:/, ""), value]));
}

export function defaultProviderGoal(config: Config, packageName: string, choice: PackageChoice): Goal {
  const inputs = defaultProviderConfig(config, packageName);
  return {
    kind: "custom",
    type: providerType(packageName),
    name: defaultProviderName(choice),
    inputs,
    options: choiceOf(choice),
  };
}

export function checkDefaultAllowed(config: Config, packageName: string): void {
  const setting = config.get(DISABLE_KEY);
  if (setting === undefined || packageName === ENGINE_PACKAGE) return;
  const disabled = packageList(reveal(setting));
  if (!disabled.includes("*") && !disabled.includes(packageName)) return;
  throw new PlinthError(
    `no provider was chosen for the package "${packageName}", and ${DISABLE_KEY} forbids its default one`,
    {
      hint: "Pass one with the `provider` option, or with `providers` on an ancestor.",
    },
  );
}

function packageList(setting: Value): readonly unknown[] {
  let list: unknown = setting;
  try {
    if (typeof setting === "string") list = JSON.parse(setting || "[]");
  } catch {
    // Refused below.
  }
  if (Array.isArray(list)) return list;
  throw new PlinthError(`${DISABLE_KEY} must be a list of package names`, {
    hint: `Set it like this: plinth config set --path '${DISABLE_KEY}[0]' '*'`,
  });
}
