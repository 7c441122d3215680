// Makes a `definePackage` module usable from Pulumi's own tools.
import { resolve } from "node:path";
import { PlinthError } from "../model/diagnostic.ts";
import type { ProviderPackage } from "../model/provider.ts";
import type { JsonObject } from "../model/value-json.ts";
import type { HostOptions } from "../stack/options.ts";

export interface ModuleOptions extends Pick<HostOptions, "environment" | "onNotice"> {
  /** The module's path. */
  readonly module: string;
  /** Which package, if the module exports several. */
  readonly name?: string;
  /** What `module` is relative to, and where the package runs. By default the current folder. */
  readonly cwd?: string;
}

export interface ServeOptions extends ModuleOptions {
  /** The address that Pulumi's engine gives a plugin that it starts. */
  readonly engineAddress?: string;
}

export interface ServedPackage {
  /** On 127.0.0.1. */
  readonly port: number;
  close(): Promise<void>;
}

/** The package's schema, in Pulumi's format. */
export async function packageSchema(options: ModuleOptions): Promise<JsonObject> {
  const { toPulumiSchema } = await import("../protocols/pulumi/schema/write.ts");
  const { identity, instantiate } = await load(options);
  const provider = instantiate((notice) => options.onNotice?.(notice));
  const schema = await provider.schema().finally(() => provider.close());
  return JSON.parse(JSON.stringify(schema ? toPulumiSchema(schema) : { name: identity.name }));
}

/** Serves the package as a Pulumi provider plugin. */
export async function servePackage(options: ServeOptions): Promise<ServedPackage> {
  const { servePlugin } = await import("../protocols/pulumi/plugin-server/serve.ts");
  const { identity, instantiate } = await load(options);
  return servePlugin(instantiate, {
    name: identity.name,
    directory: resolve(options.cwd ?? "."),
    engineAddress: options.engineAddress,
    log: (notice) => options.onNotice?.(notice),
  });
}

async function load({ module, name, cwd = ".", environment = process.env }: ModuleOptions): Promise<ProviderPackage> {
  const { loadPackages } = await import("../providers/module/load.ts");
  const { packageFromDefinition } = await import("../providers/module/package.ts");
  const host = { directory: resolve(cwd), environment };
  const exported = [...new Set(await loadPackages(module, host, `The path is taken from ${host.directory}.`))];
  const [chosen, ...others] = exported.filter((each) => name === undefined || each.name === name);
  if (chosen && others.length === 0) return packageFromDefinition(chosen, host);
  throw new PlinthError(`${module} exports ${chosen ? "several packages" : `no package called ${name}`}`, {
    hint: `Choose one with --name: ${exported.map((each) => each.name).join(", ")}.`,
  });
}
