import type { Goal } from "../../../model/goal.ts";
import type { RunInfo } from "../../../model/monitor.ts";
import { stackUrn } from "../../../model/urn.ts";
import { secretOf } from "../../../model/value.ts";
import { decodeProperties, decodeUrn, decodeWithOutputs } from "../decode.ts";
import { decodeDependencies, encodeDependencies } from "../dependencies.ts";
import { TransformOptions } from "../gen/monitor.ts";
import type { CallRequest, ConstructRequest } from "../gen/provider.ts";
import { decodeTransformOptions } from "../monitor/options.ts";
import { decodeProviderReference } from "../monitor/provider-reference.ts";
import { RemoteMonitor } from "./remote-monitor.ts";
import { contextOf, encode, type ProviderHandlers, type Served } from "./served.ts";

/** `monitors` is filled with one for each run, so that a method finds the providers that its component was given. */
export function functionHandlers(
  served: Served,
  directory: string,
  monitors: Map<string, RemoteMonitor>,
): ProviderHandlers {
  const { provider, engine } = served;
  const monitorFor = (request: ConstructRequest | CallRequest): RemoteMonitor => {
    const address = request.monitorEndpoint;
    const monitor = monitors.get(address) ?? new RemoteMonitor(address, runOf(request, directory), engine);
    monitors.set(address, monitor);
    return monitor;
  };

  return {
    async invoke(request, call) {
      const args = decodeProperties(request.args);
      return { result: encode(await provider.invoke(request.token, args, contextOf(served, call, request))) };
    },

    async construct(request, call) {
      const [goal, monitor] = [goalOf(request), monitorFor(request)];
      const references = [...request.providers.values()];
      const idOf = (reference: string): string => reference.slice(reference.lastIndexOf("::") + 2);
      monitor.keepOptions(
        goal,
        new Map(references.map((reference) => [decodeProviderReference(reference), idOf(reference)])),
      );
      const context = contextOf(served, call, { preview: request.dryRun });
      const { urn, outputs, outputDependencies } = await provider.construct(
        { goal, monitor, config: served.config },
        context,
      );
      return { urn, state: encode(outputs), stateDependencies: encodeDependencies(outputDependencies) };
    },

    async call(request, call) {
      const { values: args, outputs: positions } = decodeWithOutputs(request.args);
      const argDependencies = decodeDependencies(request.argDependencies, positions);
      const { outputs, outputDependencies } = await provider.call(
        { call: { token: request.token, args, argDependencies }, monitor: monitorFor(request) },
        contextOf(served, call, { preview: request.dryRun }),
      );
      return { result: encode(outputs), resultDependencies: encodeDependencies(outputDependencies) };
    },
  };
}

function runOf(request: ConstructRequest | CallRequest, directory: string): RunInfo {
  const { organization, project, stack, parallel, dryRun: preview } = request;
  const secrets = new Set(request.configSecretKeys);
  const config = new Map([...request.config].map(([key, text]) => [key, secrets.has(key) ? secretOf(text) : text]));
  const names = { organization, project, stack, stackUrn: stackUrn(stack, project) };
  // Pulumi's engine applies the legacy switch itself.
  return { ...names, directory, parallel, preview, config, legacyPreview: false };
}

function goalOf(request: ConstructRequest): Goal {
  const { values: inputs, outputs: inputOutputs } = decodeWithOutputs(request.inputs);
  const options = TransformOptions.fromPartial({
    ...request,
    dependsOn: request.dependencies,
    // Older engines send a URN for each alias, which is empty if the alias is a spec.
    aliases: [...request.aliases, ...request.aliasUrns.filter(Boolean).map((urn) => ({ urn }))],
  });
  return {
    kind: "remote",
    type: request.type,
    name: request.name,
    parent: request.parent ? decodeUrn(request.parent) : undefined,
    inputs,
    inputOutputs,
    inputDependencies: decodeDependencies(request.inputDependencies, inputOutputs),
    options: decodeTransformOptions(options),
  };
}
