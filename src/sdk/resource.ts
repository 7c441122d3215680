import { PlinthError } from "../model/diagnostic.ts";
import { isProviderType, packageOf, parseUrn, providerType, type Urn } from "../model/urn.ts";
import { about, checkResourceOptions, describeValue } from "./check-options.ts";
import { holdOpen } from "./descendants.ts";
import type { ComponentResourceOptions, CustomResourceOptions, ID, ResourceOptions, URN } from "./options.ts";
import type { Output } from "./output-types.ts";
import { registerPlainConstructor } from "./references.ts";
import { refer, register } from "./register.ts";
import { idOutput, outputsOf, propertyOutput, urnOutput } from "./resource-outputs.ts";
import {
  describeResource,
  isResource,
  listProviders,
  type ResourceState,
  STATE,
  stateOf,
  urnOf,
} from "./resource-state.ts";
import { currentScope } from "./scope.ts";
import { callerOf } from "./source.ts";
import { serializeOutputs } from "./to-value.ts";
import { applyTransformations } from "./transforms.ts";

const notYet = (): Promise<never> => Promise.reject(new PlinthError("a resource was used before its constructor ran"));

/** Something that a stack holds. Constructing one declares it. */
export abstract class Resource {
  declare readonly urn: Output<URN>;

  static isInstance(value: unknown): value is Resource {
    return isResource(value);
  }

  /** A custom resource or remote component gets an output for each key of `props`, also for those set to `undefined`. */
  constructor(type: string, name: string, custom: boolean, props?: object, opts?: ResourceOptions, remote = false) {
    const { session: programRun, insideApply } = currentScope("a resource");
    checkIdentity(type, name);
    const kind = custom ? "custom" : remote ? "remote" : "component";
    const given: CustomResourceOptions = { ...opts };
    const subject = describeResource({ type, name });
    if (programRun.finished && !given.urn) throw declaredTooLate(subject);
    about(subject, () => checkResourceOptions(kind, type, opts ?? given));

    const state: ResourceState = {
      session: programRun,
      kind,
      type,
      name,
      source: given.urn ? undefined : callerOf(new.target),
      parent: given.parent && stateOf(given.parent),
      reference: given.urn as Urn | undefined,
      children: [],
      providers: [],
      transformations: given.transformations ?? [],
      // A transformation may use the resource's outputs before these are set.
      identity: () => Promise.resolve().then(() => (declared ? state.identity() : notYet())),
      registration: () => Promise.resolve().then(() => (declared ? state.registration() : notYet())),
      awaited: false,
      unfinished: 0,
      waiters: [],
    };
    let declared = false;
    Object.defineProperty(this, STATE, { value: state });
    defineField(this, "urn", urnOutput(state));
    if (custom) defineField(this, "id", idOutput(state));

    const declaration = { props: props ?? {}, options: given, transformedAt: [] };
    const final = given.urn ? declaration : applyTransformations(this, declaration);
    const { provider, providers } = final.options;
    state.providers = [...listProviders(providers), ...(provider ? [provider] : [])];
    if (state.reference) refer(this, state.reference);
    else register(this, { insideApply, ...final });
    declared = true;

    if (kind === "component" && !given.urn) return;
    for (const key of [...Object.keys(declaration.props), ...Object.keys(final.props)]) {
      const taken = Object.hasOwn(this, key) || key in Resource.prototype;
      if (!taken) defineField(this, key, propertyOutput(state, key));
    }
  }

  /** The provider that this resource or its nearest ancestor was given for the package of `token`, if any. */
  getProvider(token: string): ProviderResource | undefined {
    for (let state: ResourceState | undefined = stateOf(this); state; state = state.parent) {
      const found = state.providers.findLast((provider) => packageOf(stateOf(provider).type) === packageOf(token));
      if (found) return found;
    }
    return undefined;
  }
}

function defineField(target: object, key: string, value: unknown): void {
  Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

function checkIdentity(type: unknown, name: unknown): void {
  const problem = (value: unknown): string => (value === "" ? "empty" : describeValue(value));
  if (typeof type !== "string" || type === "") {
    throw new PlinthError(`a resource's type must be a string, but is ${problem(type)}`, {
      hint: 'Types look like "package:module:Name".',
    });
  }
  if (typeof name !== "string" || name === "") {
    throw new PlinthError(`the name of a ${type} must be a string, but is ${problem(name)}`, {
      hint: "The name identifies the resource from run to run, so it has to be known before anything is deployed.",
    });
  }
}

function declaredTooLate(subject: string): PlinthError {
  return new PlinthError(`${subject} was declared after its program had ended`, {
    hint: "Await the promise or timer that leads to it before the program's function returns.",
  });
}

class ManagedResource<Outputs = Record<string, unknown>> extends Resource {
  declare readonly id: Output<ID>;
  /** Any output by name, as in `bucket.outputs.arn`. A property that is itself called `outputs` takes its place. */
  declare readonly outputs: Output<Outputs>;

  static override isInstance(value: unknown): value is CustomResource {
    return isResource(value) && stateOf(value).kind === "custom";
  }

  constructor(type: string, name: string, props?: object, opts?: CustomResourceOptions) {
    super(type, name, true, props, opts);
  }
}

/** A resource that a provider manages. Its type argument is the type of `outputs`. */
export const CustomResource: typeof ManagedResource = ManagedResource;
/** Apart from the class, so that with no argument the type fits every custom resource while `new` allows every output. */
export type CustomResource<Outputs = unknown> = ManagedResource<Outputs>;

Object.defineProperty(CustomResource, "name", { value: "CustomResource" });
// Not a getter in the class, which would forbid subclasses a field of that name.
Object.defineProperty(CustomResource.prototype, "outputs", {
  get(this: Resource): unknown {
    return outputsOf(this);
  },
  set(this: Resource, value: unknown): void {
    defineField(this, "outputs", value);
  },
});

/** One configuration of a package, such as an account and a region, for the options `provider` and `providers`. */
export class ProviderResource extends CustomResource {
  static override isInstance(value: unknown): value is ProviderResource {
    return isResource(value) && isProviderType(stateOf(value).type);
  }

  constructor(packageName: string, name: string, props?: object, opts?: ResourceOptions) {
    super(packageName && providerType(packageName), name, props, opts);
  }

  getPackage(): string {
    return packageOf(stateOf(this).type);
  }
}

const initialized = new WeakMap<Resource, Promise<unknown>>();

/** A group of resources under one name. With `remote`, its package's provider makes its children. */
export class ComponentResource<Data = unknown> extends Resource {
  static override isInstance(value: unknown): value is ComponentResource {
    return isResource(value) && stateOf(value).kind !== "custom";
  }

  constructor(type: string, name: string, args?: object, opts?: ComponentResourceOptions, remote = false) {
    super(type, name, false, args, opts, remote);
    if (remote || opts?.urn || this.initialize === ComponentResource.prototype.initialize) return;
    const state = stateOf(this);
    const data = state.session.awaitForeign((async () => this.initialize(args ?? {}, opts ?? {}, name, type))());
    initialized.set(this, data);
    const work = { label: `the \`initialize\` of ${describeResource(state)}`, source: state.source };
    holdOpen(state, state.session.track(work, data));
  }

  /** Override it to make children asynchronously. It is called before the subclass's own constructor goes on. */
  protected async initialize(
    _args: object,
    _opts?: ComponentResourceOptions,
    _name?: string,
    _type?: string,
  ): Promise<Data> {
    return undefined as Data;
  }

  /** What {@link initialize} returned. */
  protected getData(): Promise<Data> {
    return (initialized.get(this) ?? Promise.resolve()) as Promise<Data>;
  }

  /** Records the component's outputs in the state: an object, or a promise or output of one. */
  protected registerOutputs(outputs?: object): void {
    const state = stateOf(this);
    const subject = describeResource(state);
    const send = async (): Promise<void> => {
      const [urn, values] = await Promise.all([urnOf(this), serializeOutputs(outputs, subject)]);
      if (!state.session.failed) await state.session.call((monitor) => monitor.registerOutputs(urn, values));
    };
    // Whoever made it sets its outputs.
    if (state.kind === "remote" || state.reference) return;
    void state.session.track({ label: `the outputs of ${subject}`, source: state.source }, send());
  }
}

/** An error about a resource. With `hideStack` it is shown by its message alone. */
export class ResourceError extends Error {
  override name = "ResourceError";
  readonly resource: Resource | undefined;
  readonly hideStack: boolean | undefined;

  static isInstance(value: unknown): value is ResourceError {
    return value instanceof Error && value.name === "ResourceError";
  }

  constructor(message: string, resource: Resource | undefined, hideStack?: boolean) {
    super(resource ? `${describeResource(stateOf(resource))}: ${message}` : message);
    this.resource = resource;
    this.hideStack = hideStack;
  }
}

registerPlainConstructor((urn, custom) => {
  const { type, name } = parseUrn(urn);
  if (isProviderType(type)) return new ProviderResource(packageOf(type), name, {}, { urn });
  return custom ? new CustomResource(type, name, {}, { urn }) : new ComponentResource(type, name, {}, { urn });
});
