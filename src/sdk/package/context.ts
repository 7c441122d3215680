import type { Urn } from "../../model/urn.ts";
import type { ValueMap } from "../../model/value.ts";
import type { ComponentResourceOptions } from "../options.ts";
import type { ComponentResource } from "../resource.ts";

export interface PackageLog {
  debug(message: string): void;
  info(message: string): void;
  warn(message: string, hint?: string): void;
}

/** Where a package runs. Stacks in one process can differ in both, so use these and not those of `process`. */
export interface PackageHost {
  /** The project's folder, absolute. */
  readonly directory: string;
  readonly environment: Readonly<Record<string, string | undefined>>;
}

/** What every handler gets. */
export interface HandlerContext extends PackageHost {
  readonly preview: boolean;
  /** Fires at the resource's timeout, and when the user wants to stop at once. */
  readonly signal: AbortSignal;
  /** From the `customTimeouts` option. */
  readonly timeoutMs: number | undefined;
  readonly log: PackageLog;
  /** Shows what is going on, until the next status. */
  status(message: string): void;
  /** The handler's inputs, with their secrets and unknowns still marked. */
  readonly marked: ValueMap;
  /** Whether an input holds a secret; with no name, whether any does. */
  isSecret(input?: string): boolean;
  /** Marks a part of a result as secret. What it returns is only good for returning. */
  secret<T>(value: T): T;
}

export interface FunctionContext<Client> extends HandlerContext {
  /** What `configure` returned; without a `configure`, the settings. */
  readonly client: Client;
}

export interface ResourceContext<Client> extends FunctionContext<Client> {
  readonly urn: Urn;
  readonly type: string;
  readonly name: string;
}

export interface ApplyContext<Client, Outputs> extends ResourceContext<Client> {
  /** What the `plan` hook returned as `memo`. */
  readonly memo: unknown;
  /** Says that the object exists or has changed. If the handler then fails, this is stored and the step is retried. */
  partial(state: { readonly id?: string; readonly outputs?: Partial<Outputs> }): void;
}

interface CompositeContext<Client, Config> extends HandlerContext {
  /** Absent while the provider's settings are unknown. */
  readonly client: Client | undefined;
  /** The provider's settings, as outputs. */
  readonly config: Config;
  /** The provider's settings, with their secrets and unknowns marked. */
  readonly markedConfig: ValueMap;
}

export interface ComponentContext<Client, Config> extends CompositeContext<Client, Config> {
  readonly type: string;
  readonly name: string;
  /** The component, to be the `parent` of its children. It is registered on first use. */
  readonly self: ComponentResource;
  /** For making the component with a class of your own, in place of using `self`. */
  readonly options: ComponentResourceOptions;
  /** Says that some children cannot be declared yet. `reason` completes "undecided, because ...". */
  undecided(reason: string): void;
}

export interface MethodContext<Client, Config, Outputs> extends CompositeContext<Client, Config> {
  readonly self: ComponentResource & Outputs;
}
