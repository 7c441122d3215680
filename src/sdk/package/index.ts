export { PlinthError } from "../../model/diagnostic.ts";
export { isUnknown, UNKNOWN } from "../../model/value.ts";
export { t } from "./builder.ts";
export type {
  ApplyContext,
  ComponentContext,
  FunctionContext,
  HandlerContext,
  MethodContext,
  ResourceContext,
} from "./context.ts";
export {
  type ComponentDefinition,
  type DefinedPackage,
  defineMembers,
  definePackage,
  type MemberDefiners,
} from "./define.ts";
export type { FunctionDefinition, Prior, Proposal, ResourceDefinition } from "./definition.ts";
export type { Package } from "./erased.ts";
export type { Args, Values } from "./infer.ts";
export type { ComponentClass, PackageFunction, ProviderClass, ResourceClass } from "./members.ts";
export type { Type } from "./type.ts";
