// A plugin's functions, and the components that it constructs.
import { PlinthError } from "../../model/diagnostic.ts";
import type { Goal } from "../../model/goal.ts";
import type { MethodResult, Monitor, RunInfo } from "../../model/monitor.ts";
import type { CallContext, CallRequest, ConstructRequest } from "../../model/provider.ts";
import { packageOf, type Urn } from "../../model/urn.ts";
import { secretOf, type ValueMap } from "../../model/value.ts";
import { containsSecret, mapValues } from "../../model/value-walk.ts";
import { encodeConfig } from "../../protocols/pulumi/config.ts";
import { decodeProperties, decodeUrn, decodeWithOutputs } from "../../protocols/pulumi/decode.ts";
import { decodeDependencies, encodeDependencies } from "../../protocols/pulumi/dependencies.ts";
import { ACCEPTS_ALL, encodeProperties, encodeProperty } from "../../protocols/pulumi/encode.ts";
import type { UrnList } from "../../protocols/pulumi/gen/common.ts";
import { encodeProviders } from "../../protocols/pulumi/monitor/provider-reference.ts";
import { refuseFailures } from "../../protocols/pulumi/plugin/failures.ts";
import type { PluginConnection } from "./connection.ts";

export async function invoke(
  connection: PluginConnection,
  token: string,
  args: ValueMap,
  context: CallContext,
): Promise<ValueMap> {
  const message = { token, args: connection.encode(args), preview: context.preview };
  const reply = await connection.send(`run ${token}`, context, (rpc, signal) => rpc.invoke(message, signal));
  refuseFailures(reply.failures);
  const result = decodeProperties(reply.result);
  // A plugin that never saw the marks cannot say which results come from a secret.
  return containsSecret(args) && !connection.features.secrets ? mapValues(result, secretOf) : result;
}

/**
 * The options that a component's author may read or pass on are sent. Aliases, transforms and the like are not: the
 * engine applies them when the component registers itself, and not every SDK hands them back intact.
 */
export async function construct(
  connection: PluginConnection,
  { goal, monitor }: ConstructRequest,
  monitorEndpoint: string,
  context: CallContext,
): Promise<MethodResult & { readonly urn: Urn }> {
  requireSecrets(connection, goal.type);
  const { options } = goal;
  const { replacementTrigger } = options;
  const dependencies = [options.dependsOn ?? [], ...(goal.inputDependencies?.values() ?? [])].flat();
  const message = {
    ...describeRun(monitor.run, monitorEndpoint),
    type: goal.type,
    name: goal.name,
    parent: goal.parent ?? monitor.run.stackUrn,
    inputs: connection.encode(goal.inputs, goal.inputOutputs),
    inputDependencies: encodeDependencies(goal.inputDependencies),
    dependencies: [...new Set(dependencies)],
    providers: await encodeProviders(monitor, options.providers ?? []),
    protect: options.protect,
    retainOnDelete: options.retainOnDelete,
    deleteBeforeReplace: options.deleteBeforeReplace,
    ignoreChanges: options.ignoreChanges,
    replaceOnChanges: options.replaceOnChanges,
    additionalSecretOutputs: options.additionalSecretOutputs,
    customTimeouts: options.customTimeouts,
    replacementTrigger: replacementTrigger === undefined ? undefined : encodeProperty(replacementTrigger, ACCEPTS_ALL),
  };
  const reply = await connection.send(`construct a ${goal.type}`, context, (rpc, signal) =>
    rpc.construct(message, signal),
  );
  return { urn: decodeUrn(reply.urn), ...resultOf(reply.state, reply.stateDependencies) };
}

/** A plugin cannot construct until it is configured, so the component is registered alone and its outputs are unknown. */
export async function constructUnconfigured(
  goal: Goal,
  monitor: Monitor,
): Promise<MethodResult & { readonly urn: Urn }> {
  const { urn } = await monitor.register({ ...goal, kind: "component", options: {}, transforms: undefined });
  const reason = `the settings of the provider for ${packageOf(goal.type)} are not known yet`;
  monitor.markUndecided({ kind: "children", parent: urn, reason, source: goal.source });
  return { urn, outputs: {} };
}

export async function call(
  connection: PluginConnection,
  { call: { token, args, argDependencies }, monitor }: CallRequest,
  monitorEndpoint: string,
  context: CallContext,
): Promise<MethodResult> {
  requireSecrets(connection, token);
  const message = {
    ...describeRun(monitor.run, monitorEndpoint),
    token,
    // `__self__` has to stay a reference, whatever the plugin has said.
    args: encodeProperties(args, ACCEPTS_ALL),
    argDependencies: encodeDependencies(argDependencies),
  };
  const reply = await connection.send(`run ${token}`, context, (rpc, signal) => rpc.call(message, signal));
  refuseFailures(reply.failures);
  return resultOf(reply.result, reply.resultDependencies);
}

/** There is no telling where a component puts a secret whose mark it was not given. */
function requireSecrets(connection: PluginConnection, token: string): void {
  if (connection.features.secrets) return;
  throw new PlinthError(`the plugin ${connection.name} cannot serve ${token}, because it does not support secrets`, {
    hint: "Use a newer version of the plugin.",
  });
}

function describeRun(run: RunInfo, monitorEndpoint: string): object {
  const { config, secretKeys: configSecretKeys } = encodeConfig(run.config);
  const { organization, project, stack, preview: dryRun } = run;
  const parallel = Math.min(run.parallel, 2 ** 31 - 1);
  const sessionInfo = { monitorEndpoint, acceptsOutputValues: true };
  return { organization, project, stack, dryRun, parallel, config, configSecretKeys, ...sessionInfo };
}

function resultOf(bytes: Uint8Array | undefined, dependencies: ReadonlyMap<string, UrnList>): MethodResult {
  const { values, outputs } = decodeWithOutputs(bytes);
  return { outputs: values, outputDependencies: decodeDependencies(dependencies, outputs) };
}
