// Turns what an SDK sends into goals and invocations, exactly as it was written.
import type { Goal, GoalOptions } from "../../../model/goal.ts";
import type { Invocation, MethodCall } from "../../../model/monitor.ts";
import type { Urn } from "../../../model/urn.ts";
import { UNKNOWN } from "../../../model/value.ts";
import { UNKNOWN_SENTINEL } from "../../../model/value-json.ts";
import { decodeProperties, decodeUrn, decodeWithOutputs } from "../decode.ts";
import { decodeDependencies } from "../dependencies.ts";
import type * as wire from "../gen/monitor.ts";
import { correctEarlyNodeAlias } from "./aliases.ts";
import { decodeTransformOptions, withoutEmpty } from "./options.ts";
import { packageChoiceOf } from "./packages.ts";
import { decodeProviderReference } from "./provider-reference.ts";
import { sourceOf } from "./source.ts";
import { unsupported } from "./unsupported.ts";

const optionalUrn = (text: string): Urn | undefined => (text ? decodeUrn(text) : undefined);
const optionalProvider = (text: string): Urn | undefined => (text ? decodeProviderReference(text) : undefined);

/** Without its transforms, which need a connection back to the SDK. */
export function goalOfRegistration(request: wire.RegisterResourceRequest, userAgent: string): Goal {
  if (request.type === "pulumi:index:Stash") throw unsupported("Stash");
  const { values, outputs } = decodeWithOutputs(request.object);
  const earlyNode = !request.aliasSpecs && userAgent.startsWith("grpc-node-js/");
  const options = decodeTransformOptions({
    ...request,
    dependsOn: request.dependencies,
    aliases: [
      ...request.aliasUrns.map((urn) => ({ urn, spec: undefined })),
      ...(earlyNode ? request.aliases.map(correctEarlyNodeAlias) : request.aliases),
    ],
    // Older Go SDKs set the value and not the flag.
    deleteBeforeReplace: request.deleteBeforeReplace || (request.deleteBeforeReplaceDefined ? false : undefined),
  });
  return {
    kind: request.remote ? "remote" : request.custom ? "custom" : "component",
    type: request.type,
    name: request.name,
    parent: optionalUrn(request.parent),
    inputs: values,
    inputDependencies: decodeDependencies(request.propertyDependencies, outputs),
    ...(request.remote && { inputOutputs: outputs }),
    options: { ...options, ...packageChoiceOf(request) },
    source: sourceOf(request),
  };
}

export function goalOfRead(request: wire.ReadResourceRequest): Goal {
  return {
    kind: "custom",
    type: request.type,
    name: request.name,
    parent: optionalUrn(request.parent),
    inputs: decodeProperties(request.properties),
    options: withoutEmpty<GoalOptions>({
      id: request.id === UNKNOWN_SENTINEL ? UNKNOWN : request.id,
      dependsOn: request.dependencies.map(decodeUrn),
      provider: optionalProvider(request.provider),
      additionalSecretOutputs: request.additionalSecretOutputs,
      ...packageChoiceOf(request),
    }),
    source: sourceOf(request),
  };
}

export function invocationOf(request: wire.ResourceInvokeRequest): Invocation {
  return {
    token: request.token,
    args: decodeProperties(request.args),
    parent: optionalUrn(request.parent),
    provider: optionalProvider(request.provider),
    dependsOn: request.dependsOn.map(decodeUrn),
    source: sourceOf(request),
    ...packageChoiceOf(request),
  };
}

export function methodCallOf(request: wire.ResourceCallRequest): MethodCall {
  const { values, outputs } = decodeWithOutputs(request.args);
  return {
    token: request.token,
    args: values,
    argDependencies: decodeDependencies(request.argDependencies, outputs),
    provider: optionalProvider(request.provider),
    source: sourceOf(request),
    ...packageChoiceOf(request),
  };
}
