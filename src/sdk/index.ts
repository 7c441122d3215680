export {
  all,
  concat,
  deferredOutput,
  interpolate,
  isSecret,
  Output,
  output,
  secret,
  unsecret,
} from "./combinators.ts";
export { Config, type NumberConfigOptions, type StringConfigOptions } from "./config.ts";
export { createUrn } from "./create-urn.ts";
export { RunError } from "./failure.ts";
export { jsonParse, jsonStringify } from "./json.ts";
export { mergeOptions } from "./merge-options.ts";
export { getOrganization, getProject, getRootDirectory, getStack } from "./metadata.ts";
export * as asset from "./namespaces/asset.ts";
export * as log from "./namespaces/log.ts";
export * as runtime from "./namespaces/runtime.ts";
export type {
  Alias,
  ComponentResourceOptions,
  CustomResourceOptions,
  CustomTimeouts,
  ID,
  InvokeOptions,
  InvokeOutputOptions,
  InvokeTransform,
  InvokeTransformArgs,
  InvokeTransformResult,
  ResourceOptions,
  ResourceTransform,
  ResourceTransformArgs,
  ResourceTransformation,
  ResourceTransformationArgs,
  ResourceTransformationResult,
  ResourceTransformResult,
  URN,
} from "./options.ts";
export { rootStackResource } from "./options.ts";
export type { Input, Inputs, Lifted, OutputInstance, Unwrap, UnwrappedArray, UnwrappedObject } from "./output-types.ts";
export * from "./package/index.ts";
export { ComponentResource, CustomResource, ProviderResource, Resource, ResourceError } from "./resource.ts";
export { outputsOf } from "./resource-outputs.ts";
export { StackReference, type StackReferenceArgs, type StackReferenceOutputDetails } from "./stack-reference.ts";
