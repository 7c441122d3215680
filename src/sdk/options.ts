import type { ResourceHookBinding } from "./hooks.ts";
import type { Input, Inputs } from "./output-types.ts";
import type { ProviderResource, Resource } from "./resource.ts";

/** The name that a provider gives to a resource. */
export type ID = string;
/** The name of a resource within all stacks. */
export type URN = string;

export type DependsOn = Input<readonly Input<Resource>[]> | Input<Resource>;
export type Providers = Readonly<Record<string, ProviderResource>> | readonly ProviderResource[];

export interface ResourceOptions {
  /** The resource that this one belongs to and inherits from. By default, the stack. */
  parent?: Resource;
  /** Resources that must exist first. A component stands for all its descendants. */
  dependsOn?: DependsOn;
  /** Refuse to delete or replace it. Inherited. */
  protect?: boolean;
  /** The provider for this resource and its descendants of the same package. */
  provider?: ProviderResource;
  /** Providers for this resource and its descendants, each for its own package. */
  providers?: Providers;
  /** Paths of inputs whose changes are ignored, such as `tags["owner"]` or `rules[*].port`. */
  ignoreChanges?: string[];
  /** Paths of inputs whose changes replace the resource. */
  replaceOnChanges?: string[];
  /** Paths whose changes are shown without their values. It hides no secret: they are stored as ever. */
  hideDiffs?: string[];
  /** Code to run around the resource's create, update and delete. */
  hooks?: ResourceHookBinding;
  /** Replace the resource whenever this value changes. */
  replacementTrigger?: unknown;
  /** Replace the resource whenever one of these is replaced. */
  replaceWith?: Resource[];
  /** Earlier identities, so that renaming or moving the resource keeps it. */
  aliases?: Input<URN | Alias>[];
  customTimeouts?: CustomTimeouts;
  /** Only forget the resource when it would be deleted. Inherited. */
  retainOnDelete?: boolean;
  /** Do not delete the resource by itself when this one is being deleted too. Inherited. */
  deletedWith?: Resource;
  /** The version of the package to use when no provider is chosen. */
  version?: string;
  pluginDownloadURL?: string;
  /** Run in the constructor of this resource and of its descendants in this program. */
  transformations?: ResourceTransformation[];
  /** Run by the engine on this resource and on all its descendants, wherever they are made. */
  transforms?: ResourceTransform[];
  /** Read the existing resource with this ID, and never change or delete it. Not for components. */
  id?: Input<ID>;
  /** Declare nothing: stand for the resource with this URN, which this run has registered. */
  urn?: URN;
}

export interface CustomResourceOptions extends ResourceOptions {
  /** Whether a replacement deletes the old resource first. By default the provider decides. */
  deleteBeforeReplace?: boolean;
  /** Names of outputs to treat as secrets. */
  additionalSecretOutputs?: string[];
  /** Adopt the existing resource with this ID instead of creating one. */
  import?: ID;
}

export interface ComponentResourceOptions extends ResourceOptions {}

/** Durations such as `40s`, `5m` or `1d`. */
export interface CustomTimeouts {
  create?: string;
  update?: string;
  delete?: string;
}

/** An earlier identity. What is left out is as it is now. */
export interface Alias {
  name?: Input<string>;
  type?: Input<string>;
  /** `rootStackResource` if it had none. */
  parent?: Resource | Input<URN>;
  stack?: Input<string>;
  project?: Input<string>;
}

/** As an alias's parent: the resource had none. */
export const rootStackResource: Resource = undefined as unknown as Resource;

export interface ResourceTransformResult {
  props: Inputs;
  opts: CustomResourceOptions;
}

export interface ResourceTransformArgs extends ResourceTransformResult {
  custom: boolean;
  type: string;
  name: string;
}

/** Returning `undefined` leaves the resource as it is. */
export type ResourceTransform = (
  args: ResourceTransformArgs,
) => ResourceTransformResult | undefined | Promise<ResourceTransformResult | undefined>;

export type ResourceTransformationResult = ResourceTransformResult;

export interface ResourceTransformationArgs extends ResourceTransformationResult {
  /** Still under construction. */
  resource: Resource;
  type: string;
  name: string;
}

/** Returning `undefined` leaves the resource as it is. */
export type ResourceTransformation = (args: ResourceTransformationArgs) => ResourceTransformationResult | undefined;

export interface InvokeOptions {
  /** The resource whose providers are inherited. */
  parent?: Resource;
  provider?: ProviderResource;
  version?: string;
  pluginDownloadURL?: string;
  /** Accepted for programs written for Pulumi. An invoke is always asynchronous. */
  async?: boolean;
}

export interface InvokeOutputOptions extends InvokeOptions {
  /** The function is called only once these exist. */
  dependsOn?: DependsOn;
}

export interface InvokeTransformResult {
  args: Inputs;
  opts: InvokeOptions;
}

export interface InvokeTransformArgs extends InvokeTransformResult {
  token: string;
}

export type InvokeTransform = (
  args: InvokeTransformArgs,
) => InvokeTransformResult | undefined | Promise<InvokeTransformResult | undefined>;
