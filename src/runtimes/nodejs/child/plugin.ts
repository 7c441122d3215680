// Runs a provider plugin from its source. Arguments: the load settings as JSON, then the engine's address.
import { basename } from "node:path";
import { diagnosticsOf, isPlinthError } from "../../../model/diagnostic.ts";
import type { LoadSettings } from "../launch.ts";
import { loadEntry, nearestManifest, requireFor } from "./load.ts";

/** Only newer SDKs have these. */
interface ComponentHosting {
  getPulumiComponents?(exported: unknown): unknown[];
  componentProviderHost(options: { name: string; namespace?: string; dirname: string; components: unknown[] }): unknown;
}

/** A plugin either starts its own server, or just exports components, which the SDK then serves. */
async function runPlugin(load: LoadSettings): Promise<unknown> {
  const exported = await loadEntry(load);
  const hosting = componentHosting(load);
  const components = hosting?.getPulumiComponents?.(exported) ?? [];
  if (!hosting || components.length === 0) return typeof exported === "function" ? exported() : undefined;
  const packageName = nearestManifest(load.path).manifest.name ?? basename(load.path);
  const [, namespace, name = ""] = /^(?:@(.*?)\/)?(.*)$/.exec(packageName) ?? [];
  return hosting.componentProviderHost({
    name: name.replace(/[^\w-]/g, "-"),
    namespace,
    dirname: load.path,
    components,
  });
}

function componentHosting(load: LoadSettings): ComponentHosting | undefined {
  const require = requireFor(load);
  try {
    return require("@pulumi/pulumi/provider/experimental/provider");
  } catch {
    return undefined;
  }
}

const [settings = ""] = process.argv.splice(2, 1);
runPlugin(JSON.parse(settings)).catch((error: unknown) => {
  if (!isPlinthError(error)) throw error;
  for (const { source, message, detail, hint } of diagnosticsOf(error)) {
    const place = source && `${[source.file, source.line].filter(Boolean).join(":")}: `;
    console.error([`${place ?? ""}${message}`, detail, hint].filter(Boolean).join("\n"));
  }
  process.exit(1);
});
