// What the author of a package writes. `I` and `O` are the shapes of a member's inputs and outputs.
import type { PropertyChange } from "../../model/diff.ts";
import type { PropertyPath } from "../../model/property-path.ts";
import type { Place } from "../../model/provider.ts";
import type { Value, ValueMap } from "../../model/value.ts";
import type {
  ApplyContext,
  ComponentContext,
  FunctionContext,
  HandlerContext,
  MethodContext,
  ResourceContext,
} from "./context.ts";
import type { AllOutputs, Args, Lifted, PlannedProperties, Results, StoredValues, Values } from "./infer.ts";
import type { Shape } from "./type.ts";

export type Awaitable<T> = T | Promise<T>;

export interface Described {
  readonly description?: string;
  /** Warns whoever uses it. Say what to use instead. */
  readonly deprecated?: string;
}

export interface Member extends Described {
  /** The whole token, if it is not `PACKAGE:index:KEY`. */
  readonly token?: string;
}

export interface Signature<I, O> {
  readonly inputs?: I;
  readonly outputs?: O;
}

/** A resource as it was last seen. */
export interface Prior<I, O> {
  readonly id: string;
  readonly inputs: StoredValues<I>;
  /** If it is `unfinished`, only those that were given to `partial`. */
  readonly outputs: Values<O>;
  readonly unfinished?: "create" | "update";
}

// biome-ignore lint/suspicious/noConfusingVoidType: a handler with nothing to say needs no return statement
type OrNothing<T> = T | void;

/** What `create` returns. An `id` is made up if there is none. */
export type Created<O> =
  Record<never, never> extends Results<O>
    ? OrNothing<{ readonly id?: string; readonly outputs?: Results<O> }>
    : { readonly id?: string; readonly outputs: Results<O> };

/** What `update` and `read` return. Whatever is left out stays as it was. */
export interface Changed<O> {
  readonly id?: string;
  readonly outputs?: Results<O>;
}

export interface Observed<I, O> extends Changed<O> {
  /** The inputs that would describe the object as it is. The next update undoes any difference from the program. */
  readonly inputs?: Results<I> | StoredValues<I>;
  /** For `read`: outputs that show drift which no input can describe. The `plan` hook has to ask for its repair. */
  readonly driftedOutputs?: readonly (keyof O & string)[];
}

/** The inputs of a plan. Check `known` to narrow their type. */
export type Proposed<I> =
  | { readonly known: true; readonly inputs: Values<I> }
  | { readonly known: false; readonly inputs: PlannedProperties<Values<I>> };

/** What would be done if there were no `plan` hook. */
export type Proposal<I, O> = Proposed<I> & {
  /** Absent for a create, which includes the new half of a replacement. */
  readonly prior: Prior<I, O> | undefined;
  /** For the new half of a replacement: the ID of the old object, which may still exist. */
  readonly replacing: string | undefined;
  readonly action: "create" | "none" | "update" | "replace";
  readonly changes: readonly PropertyChange[];
  readonly ignoreChanges: readonly string[];
  /** 64 hex digits, the same in a preview and the update after it. Derive names from it, never secrets. */
  readonly seed: string;
  /** What the stack's `pulumi:autonaming` says of a generated name, if anything. */
  readonly autonaming?: {
    readonly mode: "propose" | "enforce" | "disable";
    readonly name: string;
    readonly random: boolean;
  };
};

/** What a `plan` hook wants otherwise. */
export interface Amendment<I, O> {
  /** By default it follows from `changes`. Not used for a create. */
  readonly action?: "none" | "update" | "replace";
  /** For a create, only if it takes over an existing object: how that changes. */
  readonly changes?: readonly PropertyChange[];
  /** For a create: `changes` describe a new object, and no takeover. */
  readonly isNew?: boolean;
  /** The inputs to store and to apply. Those declared `alsoOutput` stay as they are. */
  readonly inputs?: PlannedProperties<Values<I>>;
  /** The outputs that are known at plan time. */
  readonly outputs?: Partial<PlannedProperties<Values<O>>>;
  /** Outputs that `outputs` leaves out will be unset, rather than unknown. */
  readonly complete?: boolean;
  readonly deleteBeforeReplace?: boolean;
  /** Handed to `create` or `update` in their context. Never stored. */
  readonly memo?: unknown;
}

/** Reports a problem with a property. `message` follows its name: "must be at least 1". */
export type Report = (property: string | PropertyPath, message: string, hint?: string) => void;

export interface ResourceHandlers<I, O, Client> extends Member {
  /** The old and the new object cannot exist at once. */
  readonly deleteBeforeReplace?: boolean;
  /** Its outputs change by themselves, so a refresh stores them and shows only changed inputs as drift. */
  readonly driftIn?: "inputs";
  /** Rules that span several inputs. It runs once they are all known. */
  check?(inputs: Values<I>, report: Report): void;
  /** Amends what the declared types would do. It may ask a server, and must change nothing. */
  plan?(proposal: Proposal<I, O>, context: ResourceContext<Client>): Awaitable<OrNothing<Amendment<I, O>>>;
  create(inputs: Values<I>, context: ApplyContext<Client, Results<O>>): Awaitable<Created<O>>;
  /** Without it, every change replaces the resource. */
  update?(
    inputs: Values<I>,
    prior: Prior<I, O>,
    context: ApplyContext<Client, Results<O>>,
  ): Awaitable<OrNothing<Changed<O>>>;
  /** For a refresh. Return `undefined` only if the object is certainly gone. */
  read?(prior: Prior<I, O>, context: ResourceContext<Client>): Awaitable<Observed<I, O> | undefined>;
  /** For the `import` and `id` options. Return `undefined` if there is no such object. */
  import?(
    request: { readonly id: string; readonly purpose: "read" | "adopt"; readonly inputs: Partial<Values<I>> },
    context: ResourceContext<Client>,
  ): Awaitable<(Observed<I, O> & { readonly inputs: unknown }) | undefined>;
  /** It must succeed if the object is already gone. Without it, the resource is just forgotten. */
  delete?(prior: Prior<I, O>, context: ResourceContext<Client>): Awaitable<unknown>;
  /** Resolves an interrupted create: what it made, if that is provably ours; `nothing`; or `unsure`. */
  recover?(
    inputs: StoredValues<I>,
    context: ResourceContext<Client>,
  ): Awaitable<Exclude<Created<O>, void> | "nothing" | "unsure">;
  /** After `diffConfig` said `unsure`: whether this client certainly sees the very same object. */
  reaches?(prior: Prior<I, O>, context: ResourceContext<Client>): Awaitable<boolean>;
}

export interface FunctionHandlers<I, O, Client> extends Member {
  invoke(inputs: Values<I>, context: FunctionContext<Client>): Awaitable<Results<O>>;
}

export interface MethodHandlers<I, O, Client, Config, Self> extends Described {
  call(inputs: Lifted<I>, context: MethodContext<Client, Lifted<Config>, AllOutputs<Self>>): Awaitable<Given<O>>;
}

/** What a component or method returns: each output as a value, a promise or an `Output`. */
export type Given<O> = Record<never, never> extends Args<O> ? OrNothing<Args<O>> : Args<O>;

export interface ComponentHandlers<I, O, Client, Config> extends Member {
  /** Returns the inputs as they are to be stored and shown, with `secret` around what is secret by its nature. */
  markSecrets?(inputs: ValueMap, secret: (value: Value) => Value): Awaitable<ValueMap>;
  /** Declares the children. It returns the outputs, or a `ComponentResource` that has them as properties. */
  construct(inputs: Lifted<I>, context: ComponentContext<Client, Lifted<Config>>): Awaitable<Given<O>>;
}

declare const CLIENT: unique symbol;

/** For inference only. TypeScript checks a member that was defined apart before it has looked at `configure`. */
export interface Needs<Client> {
  readonly [CLIENT]?: (client: Client) => void;
}

export type ResourceDefinition<I, O, Client> = Signature<I, O> & Needs<Client> & ResourceHandlers<I, O, Client>;
export type FunctionDefinition<I, O, Client> = Signature<I, O> & Needs<Client> & FunctionHandlers<I, O, Client>;

/** A member whose property types are not known here. */
export interface SomeResource<Client> extends Signature<Shape, Shape> {
  create(inputs: never, context: ApplyContext<Client, never>): unknown;
}
export interface SomeFunction<Client> extends Signature<Shape, Shape> {
  invoke(inputs: never, context: FunctionContext<Client>): unknown;
}

export interface PackageHandlers<Config, Client> {
  /** The first part of every token, and the namespace of the settings in stack config. */
  readonly name: string;
  readonly version?: string;
  readonly description?: string;
  /** The provider's settings. Mark those that decide where objects are with `replaceOnChange`. */
  readonly config?: Config;
  /** Rules that span several settings. It runs once they are all known. */
  checkConfig?(config: Values<Config>, report: Report): void;
  /** Whether two different sets of settings reach the same objects, where `replaceOnChange` cannot tell. */
  diffConfig?(prior: Values<Config>, next: Values<Config>, context: HandlerContext): Awaitable<Place>;
  /** Makes the `client` that handlers get. Providers with equal settings share one. */
  configure?(config: Values<Config>, context: HandlerContext): Awaitable<Client>;
  close?(client: Client): Awaitable<unknown>;
  /** Serves tokens that are not listed. Return `undefined` for an unknown one, or throw to say why it is refused. */
  readonly fallback?: {
    resource?(token: string): SomeResource<Client> | undefined;
    function?(token: string): SomeFunction<Client> | undefined;
  };
}
