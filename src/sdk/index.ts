export { type Diagnostic, PlinthError } from "../model/diagnostic.ts";
export type { PropertyChange } from "../model/diff.ts";
export type { PropertyPath } from "../model/property-path.ts";
export {
  type ArchiveValue,
  type AssetValue,
  isUnknown,
  UNKNOWN,
  type Unknown,
  type Value,
  type ValueMap,
} from "../model/value.ts";
export {
  all,
  concat,
  deferredOutput,
  interpolate,
  isSecret,
  output,
  secret,
  unsecret,
} from "./combinators.ts";
export { Config, type NumberConfigOptions, type StringConfigOptions } from "./config.ts";
export { createUrn } from "./create-urn.ts";
export { RunError } from "./failure.ts";
export {
  ErrorHook,
  type ErrorHookArgs,
  type ErrorHookFunction,
  ResourceHook,
  type ResourceHookArgs,
  type ResourceHookBinding,
  type ResourceHookFunction,
  type ResourceHookOptions,
} from "./hooks.ts";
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
  DependsOn,
  ID,
  InvokeOptions,
  InvokeOutputOptions,
  InvokeTransform,
  InvokeTransformArgs,
  InvokeTransformResult,
  Providers,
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
export {
  type Input,
  type Inputs,
  type Lifted,
  Output,
  type OutputInstance,
  type Settled,
  type Unwrap,
  type UnwrappedArray,
  type UnwrappedObject,
} from "./output-types.ts";
export { t } from "./package/builder.ts";
export type {
  ApplyContext,
  ComponentContext,
  FunctionContext,
  HandlerContext,
  MethodContext,
  PackageLog,
  ResourceContext,
} from "./package/context.ts";
export {
  type ComponentDefinition,
  type DefinedPackage,
  defineMembers,
  definePackage,
  type MemberDefiners,
} from "./package/define.ts";
export type {
  Amendment,
  FunctionDefinition,
  Prior,
  Proposal,
  Report,
  ResourceDefinition,
} from "./package/definition.ts";
export type { Package } from "./package/erased.ts";
export type { Args, Values } from "./package/infer.ts";
export type { ComponentClass, PackageFunction, ProviderClass, ResourceClass } from "./package/members.ts";
export type { Type } from "./package/type.ts";
export { ComponentResource, CustomResource, ProviderResource, Resource, ResourceError } from "./resource.ts";
export { outputsOf } from "./resource-outputs.ts";
export { StackReference, type StackReferenceArgs, type StackReferenceOutputDetails } from "./stack-reference.ts";
