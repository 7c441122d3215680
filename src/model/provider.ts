import type { Diagnostic } from "./diagnostic.ts";
import type { PropertyChange } from "./diff.ts";
import type { Goal, PackageChoice } from "./goal.ts";
import type { MethodCall, MethodResult, Monitor } from "./monitor.ts";
import type { PropertyPath } from "./property-path.ts";
import type { PackageSchema } from "./schema.ts";
import type { Urn } from "./urn.ts";
import type { ValueMap } from "./value.ts";

/**
 * One instance of a package's provider, whatever implements it. Values arrive with their secret marks: the provider
 * reveals them at its own boundary and marks what it returns. Failures are `PlinthError`s; see `provider-error.ts`.
 */
export interface Provider {
  /** Validates config and returns it as it is to be stored. Stack config arrives as text; parts may be unknown. */
  checkConfig(request: ConfigRequest, context: CallContext): Promise<ValueMap>;
  /** Leaves out of a checked config what must never be stored. The instance is still configured with all of it. */
  storedConfig?(config: ValueMap): ValueMap;
  /** Whether two checked configs reach the same objects. Asked before `configure`; `config` may be partly unknown. */
  diffConfig(request: Required<ConfigRequest>, context: CallContext): Promise<Place>;
  /** Called once, before the first call that needs it, and never with unknown config. */
  configure(config: ValueMap, context: CallContext): Promise<void>;

  /** The first part of `plan`, if it is a call of its own: validates inputs, and adds defaults and generated names. */
  check?(request: PlanRequest, context: CallContext): Promise<ValueMap>;
  /** Validates inputs, which may be partly unknown, and says what applying them would do. Changes nothing. */
  plan(request: PlanRequest, context: CallContext): Promise<Plan>;
  /** Stands in for `plan` while the config is unknown. Its outputs are only those that are certain to repeat an input. */
  planUnconfigured?(request: PlanRequest, context: CallContext): Promise<Pick<Plan, "inputs" | "outputs">>;
  /** Marks what is secret by its nature, in inputs that no `plan` sees: a component's, or any under unknown config. */
  markSecrets?(type: string, inputs: ValueMap): Promise<ValueMap>;
  /** Tells which lists among a type's inputs are sets, whose order means nothing. Needs no `configure`. */
  findSets?(type: string): Promise<(path: PropertyPath) => boolean>;
  /** Creates the resource, or updates it if the request has a prior state. */
  apply(request: PlanRequest, plan: Plan, context: CallContext): Promise<ResourceState>;
  /** The resource as it is now, or `undefined` if it is certainly gone. */
  read(request: StateRequest, context: CallContext): Promise<ResourceState | undefined>;
  /** Finds an object that is not in the state, with the inputs that would describe it; `undefined` if there is none. */
  import(request: ImportRequest, context: CallContext): Promise<ResourceState | undefined>;
  /** Deleting what is already gone succeeds. */
  delete(request: StateRequest, context: CallContext): Promise<void>;
  /** Whether `plan` can take a prior state of the type `from`, which another provider made, for a resource of type `to`. */
  converts?(from: string, to: string): boolean;
  /** After `diffConfig` said `unsure`: whether this instance certainly sees the very same object. */
  reaches?(request: StateRequest, context: CallContext): Promise<boolean>;
  /** Says what became of an interrupted create, given its planned inputs, if that can be proved either way. */
  recover?(request: Subject & { readonly inputs: ValueMap }, context: CallContext): Promise<Recovery>;

  invoke(token: string, args: ValueMap, context: CallContext): Promise<ValueMap>;
  /** Makes a component, registering it and its children with the monitor. It may come without `configure`. */
  construct(request: ConstructRequest, context: CallContext): Promise<MethodResult & { readonly urn: Urn }>;
  call(request: CallRequest, context: CallContext): Promise<MethodResult>;
  /** Needs no `configure`. */
  schema(): Promise<PackageSchema | undefined>;
  /** Like `invoke`, for what needs no `configure`: a schema in the provider's own form, validation, a pure function. */
  query?(token: string, args: ValueMap, context: CallContext): Promise<ValueMap>;

  /** Asks running calls to stop early. */
  cancel(): Promise<void>;
  /** Ends whatever the instance started. */
  close(): Promise<void>;
}

export interface CallContext {
  readonly preview: boolean;
  /** Fires at the timeout, and when the user wants to stop at once. */
  readonly signal: AbortSignal;
  /** From `customTimeouts`. The engine enforces it. */
  readonly timeoutMs?: number;
  /** The engine adds the resource and its source position. An `error` here does not fail the call: throw for that. */
  log(diagnostic: Diagnostic): void;
  status(message: string): void;
}

export interface ConfigRequest {
  /** The provider resource. */
  readonly urn: Urn;
  readonly config: ValueMap;
  readonly prior?: ValueMap;
}

/**
 * `unsure`: it depends on the resource, so the engine asks `reaches` for each. If a setting that decides the place is
 * unknown, the answer is `different`.
 */
export type Place = "same" | "different" | "unsure";

export interface Subject {
  readonly urn: Urn;
  readonly type: string;
  readonly name: string;
}

/** What is remembered about a resource. */
export interface ResourceState {
  /** Stored and shown in the clear, so it must hold no secret. */
  readonly id: string;
  readonly inputs: ValueMap;
  readonly outputs: ValueMap;
  /**
   * The provider's own notes: stored, handed back, and never shown. Secrets in them are encrypted like any other.
   * `exact` is for a second copy of some outputs: see `withoutCopies`.
   */
  readonly private?: ValueMap;
  /**
   * From `read`, where outputs change by themselves: only a difference in the inputs is drift, or only one at these
   * paths, which an update would change. If none lies at them, the other differences are their cause.
   */
  readonly driftIn?: "inputs" | readonly PropertyPath[];
}

export interface PriorState extends ResourceState {
  /** Its create or update failed part of the way. The engine updates it, unless the plan says to replace it. */
  readonly unfinished?: "create" | "update";
}

export interface StateRequest extends Subject {
  readonly prior: PriorState;
}

export interface ImportRequest extends Subject {
  readonly id: string;
  /** What the program says about it. */
  readonly inputs: ValueMap;
  /** `read`: the `id` option, which never changes the object. `adopt`: it is about to be managed. */
  readonly purpose: "read" | "adopt";
}

export interface PlanRequest extends Subject {
  /** Absent for a create, which includes the new half of a replacement. */
  readonly prior?: PriorState;
  /** For the new half of a replacement: the ID of the old copy, which may still exist and is not in the way. */
  readonly replacing?: string;
  readonly inputs: ValueMap;
  /** `inputs` come from `check`, perhaps remediated since, and are not to be checked again. */
  readonly checked?: boolean;
  /** Already applied to `inputs`. For providers that also compare with the live object. */
  readonly ignoreChanges: readonly string[];
  /** 64 hex digits, the same in a preview and the update that follows it. Derive generated names from it, never secrets. */
  readonly seed: string;
  /** From `pulumi:autonaming`. An object that exists keeps its name. */
  readonly autonaming?: Autonaming;
}

export interface Autonaming {
  /** `propose`: the provider may fit the name to its rules. `disable`: it must generate none. */
  readonly mode: "propose" | "enforce" | "disable";
  readonly name: string;
  /** Whether a replacement gets another name, and so can exist beside the old object. */
  readonly random: boolean;
  /** The rule is for this package or type, and not for the whole stack. */
  readonly specific?: boolean;
}

export interface Plan {
  /** Without a prior state, `create`. After `replace` the engine plans again without one, and uses only `changes`. */
  readonly action: "create" | "none" | "update" | "replace";
  /** The inputs as they are to be stored: with defaults and generated names, without write-only values. */
  readonly inputs: ValueMap;
  /** The outputs as far as they are known in advance. Not used for `none`, nor outside a preview except to look for secrets. */
  readonly outputs: ValueMap;
  /** Whether an output that is missing from `outputs` will be unset. If not, it is unknown. */
  readonly complete: boolean;
  /** If absent, the engine compares the inputs. A `create` that has them takes over an existing object, unless `isNew`. */
  readonly changes?: readonly PropertyChange[];
  /** For a create: `changes` describe a new object, and no takeover. */
  readonly isNew?: boolean | undefined;
  /** Both cannot exist at once. The `deleteBeforeReplace` option overrides it. Set it for any plan with a prior state. */
  readonly deleteBeforeReplace?: boolean;
  /** The prior state in the provider's current format, to be stored even if nothing changes. */
  readonly upgraded?: Pick<ResourceState, "outputs" | "private">;
  /** Whatever `apply` wants back. Never stored. */
  readonly memo?: unknown;
}

export type Recovery =
  { readonly found: "ours"; readonly state: ResourceState } | { readonly found: "nothing" | "unsure" };

export interface ConstructRequest {
  /**
   * The goal after transforms, with inherited options filled in. `options.providers` is the whole provider map. The
   * engine already holds these for the component, so its own registration need not repeat them.
   */
  readonly goal: Goal;
  readonly monitor: Monitor;
  /** The instance's config, which is partly unknown if `configure` was not called. */
  readonly config: ValueMap;
}

export interface CallRequest {
  readonly call: MethodCall;
  readonly monitor: Monitor;
}

/** How a package is served. It is stored with each provider, so that it never changes unnoticed. */
export type Implementation = "builtin" | "module" | "terraform" | "pulumi";

export interface PackageIdentity extends PackageChoice {
  readonly name: string;
  readonly implementation: Implementation;
  /** A module's path relative to the project, or a Terraform provider's address. */
  readonly source?: string;
}

const IMPLEMENTATIONS: { readonly [Kind in Implementation]: string } = {
  builtin: "the built-in provider",
  module: "a package module",
  terraform: "a Terraform provider",
  pulumi: "a Pulumi plugin",
};

/** How messages name what serves a package: `a Terraform provider (hashicorp/aws)`. */
export function describeImplementation({ implementation, source }: PackageIdentity): string {
  return `${IMPLEMENTATIONS[implementation]}${source ? ` (${source})` : ""}`;
}

/** A package that has been found. Nothing runs until an instance needs it. */
export interface ProviderPackage {
  readonly identity: PackageIdentity;
  /** Providers with equal config may share one instance, which also lasts from a preview to its update. */
  readonly shareable: boolean;
  /** Its default provider gets all stack config, by `NAMESPACE:KEY`, as Pulumi's dynamic providers expect. */
  readonly readsStackConfig?: boolean;
  /** The same name from another `source` is another provider, which may not understand this one's resources. */
  readonly isTiedToSource?: boolean;
  /** It says which settings it lacks only when it is configured, and not in `checkConfig`. */
  readonly checksSettingsInConfigure?: boolean;
  /** Its `delete` leaves an object that another resource has taken over, so the engine need not look for such. */
  readonly handlesTakeovers?: boolean;
  readonly containment?: Containment;
  /** Cheap: start any process on first need. `log` is for messages that belong to no call. */
  instantiate(log: (diagnostic: Diagnostic) => void): Provider;
}

/** Tells from records alone which objects the server deletes along with another. The names are the package's own. */
export interface Containment {
  /** The names under which the object contains others. */
  namesOf(object: Pick<ResourceState, "inputs" | "outputs">): readonly string[];
  containersOf(object: Pick<ResourceState, "inputs" | "outputs">): readonly string[];
}

/** Finds packages, installing them if need be. */
export interface PackageSource {
  /** The package that the project uses under this name now. */
  resolve(name: string, choice: PackageChoice): Promise<ProviderPackage>;
  /** The package that the project uses now in place of a stored provider's. By default, `resolve` with no choice. */
  successor?(identity: PackageIdentity): Promise<ProviderPackage>;
  /** The package behind a stored provider, even if the project no longer lists it. */
  restore(identity: PackageIdentity): Promise<ProviderPackage>;
}
