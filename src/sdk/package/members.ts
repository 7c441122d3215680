// The classes and functions through which a program uses a package.
import { PlinthError } from "../../model/diagnostic.ts";
import { describeValue } from "../check-options.ts";
import { call, invokeOutput } from "../invoke.ts";
import type {
  ComponentResourceOptions,
  CustomResourceOptions,
  ID,
  InvokeOutputOptions,
  ResourceOptions,
} from "../options.ts";
import { isOutput, isThenable } from "../output.ts";
import type { Input, Output } from "../output-types.ts";
import { registerResourceModule, registerResourcePackage } from "../references.ts";
import { ComponentResource, CustomResource, ProviderResource, type Resource } from "../resource.ts";
import { type ErasedComponent, type ErasedDefinition, methodToken, type Shaped, tokenOf } from "./erased.ts";
import type { AllOutputs, Answer, Args, At, OutputProperties } from "./infer.ts";
import { namedProperties } from "./type.ts";

/** `args` may be left out if nothing in it is required. */
type Parameters<I, Options> =
  Record<never, never> extends Args<I> ? [args?: Args<I>, opts?: Options] : [args: Args<I>, opts?: Options];

export interface ResourceClass<I, O> {
  new (name: string, ...rest: Parameters<I, CustomResourceOptions>): CustomResource & OutputProperties<I, O>;
  /** Reads an existing object, as the `id` option does. */
  get(
    name: string,
    id: Input<ID>,
    state?: Partial<Args<I>>,
    opts?: CustomResourceOptions,
  ): CustomResource & OutputProperties<I, O>;
}

export type ProviderClass<Config> = new (
  name: string,
  ...rest: [args?: Partial<Args<Config>>, opts?: ResourceOptions]
) => ProviderResource & AllOutputs<Config>;

export type PackageFunction<I, O> = (...rest: Parameters<I, InvokeOutputOptions>) => Output<Answer<O>>;

type Method<I, O> = (
  ...rest: Record<never, never> extends Args<I> ? [args?: Args<I>] : [args: Args<I>]
) => Output<Answer<O>>;

export type ComponentClass<I, O, MI, MO> = new (
  name: string,
  ...rest: Parameters<I, ComponentResourceOptions>
) => ComponentResource & AllOutputs<O> & { readonly [M in keyof MI]: Method<At<MI, M>, At<MO, M>> };

type AnyClass<R = Resource> = new (name: string, args?: object, opts?: ResourceOptions) => R;

export function membersOf(definition: ErasedDefinition): Record<string, unknown> {
  const { name, resources = {}, functions = {}, components = {} } = definition;
  const members: Record<string, unknown> = {};
  const classes = new Map<string, AnyClass>();
  const addClass = (key: string, token: string, made: AnyClass): void => {
    members[key] = Object.defineProperty(made, "name", { value: key });
    classes.set(token, made);
  };
  for (const [key, resource] of Object.entries(resources)) {
    const token = tokenOf(name, key, resource);
    addClass(key, token, resourceClass(token, resource));
  }
  for (const [key, component] of Object.entries(components)) {
    const token = tokenOf(name, key, component);
    addClass(key, token, componentClass(token, component));
  }
  for (const [key, member] of Object.entries(functions)) {
    const token = tokenOf(name, key, member);
    members[key] = (args?: object, opts?: InvokeOutputOptions): unknown => invokeOutput(token, args, opts);
  }
  const Provider = providerClass(definition);
  serveReferences(name, classes, Provider);
  return { ...members, Provider };
}

/** So that a resource which comes back from a component is an instance of its class. */
function serveReferences(
  packageName: string,
  classes: ReadonlyMap<string, AnyClass>,
  Provider: AnyClass<ProviderResource>,
): void {
  registerResourcePackage(packageName, { constructProvider: (name, _, urn) => new Provider(name, {}, { urn }) });
  const construct = (name: string, type: string, urn: string): Resource | undefined => {
    const Class = classes.get(type);
    return Class && new Class(name, {}, { urn });
  };
  for (const module of new Set([...classes.keys()].map((token) => token.split(":")[1] ?? "")))
    registerResourceModule(packageName, module, { construct });
}

function resourceClass(token: string, resource: Shaped): AnyClass {
  const props = propsFor(resource);
  return class Member extends CustomResource {
    static get(name: string, id: Input<ID>, state?: object, opts?: CustomResourceOptions): Resource {
      // Without an ID the resource would be created.
      if (id === undefined || id === null) throw new PlinthError(`\`get\` needs the ID of the ${token} to read`);
      return new Member(name, state, { ...opts, id });
    }

    constructor(name: string, args?: object, opts?: CustomResourceOptions) {
      super(token, name, props(args), opts);
    }
  };
}

function providerClass({ name: packageName, config }: ErasedDefinition): AnyClass<ProviderResource> {
  const props = propsFor({ outputs: config });
  return class Provider extends ProviderResource {
    constructor(name: string, args?: object, opts?: ResourceOptions) {
      super(packageName, name, props(args), opts);
    }
  };
}

function componentClass(token: string, component: ErasedComponent): AnyClass {
  const props = propsFor(component);
  const made = class extends ComponentResource {
    constructor(name: string, args?: object, opts?: ComponentResourceOptions) {
      super(token, name, props(args), opts, true);
      // An input of the same name has put an output in the way.
      for (const method of Object.keys(component.methods ?? {})) Reflect.deleteProperty(this, method);
    }
  };
  for (const name of Object.keys(component.methods ?? {})) {
    function method(this: Resource, args?: object): unknown {
      return call(methodToken(token, name), args, this);
    }
    Object.defineProperty(made.prototype, name, { value: method, writable: true, configurable: true });
  }
  return made;
}

/** A resource gets a property for each key of its props, so its outputs are added to the arguments, unset. */
function propsFor({ inputs = {}, outputs = {} }: Shaped): (args: object | undefined) => object {
  const shown = [
    ...namedProperties(inputs).filter(([, { spec }]) => spec.alsoOutput),
    ...namedProperties(outputs).filter(([, { spec }]) => !spec.private),
  ];
  const unset = Object.fromEntries(shown.map(([name]) => [name, undefined]));
  return (args = {}) => {
    if (typeof args === "object" && !Array.isArray(args) && !isOutput(args) && !isThenable(args))
      return { ...unset, ...args };
    throw new PlinthError(`a resource's arguments must be an object of its inputs, but are ${describeValue(args)}`, {
      hint: "Each input in that object may be an Output or a promise.",
    });
  };
}
