import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import type { Parameterization } from "../../model/goal.ts";
import { parsePackageSpec } from "../../protocols/pulumi/schema/read.ts";
import { PluginConnection, type PluginOptions } from "./connection.ts";
import { Lifetime } from "./lifetime.ts";

/**
 * Asks a plugin which package a user's parameters describe. Its answer is the form that the state keeps, and that serves
 * the same package later even if the parameters named a file or "the latest version".
 */
export async function parameterize(
  plugin: PluginOptions,
  parameters: readonly string[],
  log: (diagnostic: Diagnostic) => void,
): Promise<{ name: string; version: string; parameterization: Parameterization }> {
  const lifetime = new Lifetime();
  try {
    const connection = await PluginConnection.start(plugin, log, lifetime);
    const args = { args: parameters };
    const { name, version } = await connection.send("take parameters", {}, (rpc) => rpc.parameterize({ args }));
    const request = { subpackageName: name, subpackageVersion: version };
    const { schema } = await connection.send("give its schema", {}, (rpc) => rpc.getSchema(request));
    const { baseProvider, parameter: value } = parsePackageSpec(plugin.name, schema).parameterization ?? {};
    const pluginVersion = plugin.version ?? baseProvider?.version;
    if (typeof value !== "string" || !pluginVersion) {
      throw new PlinthError(`the plugin ${plugin.name} took the parameters, but its schema does not record them`);
    }
    return { name, version, parameterization: { plugin: plugin.name, pluginVersion, value } };
  } finally {
    await lifetime.release();
  }
}
