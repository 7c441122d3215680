export { call, callSingle, invoke, invokeOutput, invokeSingle, invokeSingleOutput } from "../invoke.ts";
export { getOrganization, getProject, getStack, isDryRun } from "../metadata.ts";
export {
  type ResourceModule,
  type ResourcePackage,
  registerResourceModule,
  registerResourcePackage,
} from "../references.ts";
export {
  registerInvokeTransform,
  registerResourceTransform,
  registerResourceTransform as registerStackTransform,
  registerStackTransformation,
} from "../transforms.ts";
